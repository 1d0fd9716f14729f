// The code for a sequence of loops, with its branches, runs and barriers.

#include "compile/emit/expressions.hpp"

namespace spikevote::compile {
namespace {

void write_meeting(Code& code, Scope scope) {
  if (scope != Scope::nobody) code.line("{}", scope == Scope::team ? "seat.meet();" : "barrier();");
}

void write_barrier(Writer& writer, const Loop& loop) { write_meeting(writer.code, loop.scope); }

/// It is a call, so that there is less to compile, unless a GPU needs it at every step.
void write_catch_up(Writer& writer, const Loop& loop) {
  const Deferral& deferral = writer.plan.deferrals.at(loop.group);
  const bool listed = loop.events != none;
  const std::string arguments =
      fmt::format("index_of({}), {}, {}", writer.scalar(deferral.recorded),
                  listed ? writer.event_list(loop.events) : "nullptr",
                  deferral.settled == none ? "true" : writer.scalar(deferral.settled) + " != 0");
  const bool is_inline = listed && writer.plan.shape.target.gpu;
  writer.code.line(fmt::runtime(is_inline ? "replay_{}<{}>({});" : "catch_up_{}<{}>(*this, {});"),
                   writer.group_name(loop.group), listed, arguments);
}

void write_branch(Writer& writer, const Loop& loop) {
  const std::string condition = Expressions(writer).truth(loop.first().condition);
  writer.code.line("// line {}", writer.line_of(loop.first()));
  writer.code.open("if (any({}))", condition);
  write_loops(writer, loop.body);
  writer.code.close();
  if (loop.otherwise.empty()) return;
  writer.code.open("else");
  write_loops(writer, loop.otherwise);
  writer.code.close();
}

void write_stop(Writer& writer, const Statement& stop) {
  const std::string code = Expressions(writer).number(stop.condition);
  writer.code.line("if (const auto code = {}; seat.fails(code)) return fault({}, only(code));",
                   code, stop.check);
}

void write_run_or_repeat(Writer& writer, const Loop& loop) {
  Code& code = writer.code;
  const Statement& statement = loop.first();
  const bool runs = statement.kind == Statement::Kind::run;
  const std::string times = writer.fresh_name();
  const std::string count = Expressions(writer).number(statement.count);
  code.line("const float {} = only({});  // line {}", times, count, writer.line_of(statement));
  const bool is_checked = statement.check != none;
  if (is_checked)
    code.line("if (!({0} >= 0 && {0} <= {1})) return fault({2}, {0});", times,
              language::most::trial_steps, statement.check);
  code.line("SPIKEVOTE_AS_WRITTEN");
  code.open("for (int left = index_of({}); left > 0; --left)", times);
  write_loops(writer, loop.otherwise);
  if (statement.condition != none)
    code.line("if (any({})) break;", Expressions(writer).truth(statement.condition));
  if (is_checked)
    code.line("if ({} == {}) return fault({}, infinity());", runs ? "steps" : "passes",
              language::most::trial_steps, statement.check);
  if (runs) {
    write_meeting(code, loop.scope);
    code.line("step();");
    code.line("++steps;");
    if (!writer.plan.watch.picked().empty()) code.line("if (watcher.has_row()) probe_step();");
    if (watches(writer.plan.purpose)) code.line("watcher.end_step(seat, steps);");
  } else {
    if (is_checked) code.line("++passes;");
    write_loops(writer, loop.body);
  }
  code.close();
}

void write_control(Writer& writer, const Loop& loop) {
  if (loop.first().is_loop()) return write_run_or_repeat(writer, loop);
  loop.first().kind == Statement::Kind::branch ? write_branch(writer, loop)
                                               : write_stop(writer, loop.first());
}

}  // namespace

void write_loops(Writer& writer, const Loops& loops) {
  using enum Loop::Kind;
  static const std::map<Loop::Kind, void (*)(Writer&, const Loop&)> printers{
      {shared, write_shared},     {cells, write_cells},     {list, write_list},
      {synapses, write_synapses}, {gather, write_gather},   {catch_up, write_catch_up},
      {connect, write_connect},   {control, write_control}, {barrier, write_barrier},
      {post, write_post}};
  for (const Loop& loop : loops) printers.at(loop.kind)(writer, loop);
}

}  // namespace spikevote::compile
