// The code for a sequence of loops, with its branches, runs and barriers.

#include <span>

#include "compile/emit/expressions.hpp"
#include "compile/passes/analysis.hpp"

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

/// A GPU's compiler sees for itself that threads agree on the clock and on a deferral's count.
std::string condition_of(Writer& writer, const Loop& loop) {
  const NodeId condition = loop.first().condition;
  const std::string truth = "any(" + Expressions(writer).truth(condition) + ")";
  std::set<int> read = variables_read(writer.plan.program.graph, {condition});
  for (const auto& [group, deferral] : writer.plan.deferrals) read.erase(deferral.recorded);
  return read.empty() ? truth : writer.alike(truth);
}

void write_branch(Writer& writer, const Loop& loop) {
  const std::string condition = condition_of(writer, loop);
  writer.code.line("// line {}", writer.line_of(loop.first()));
  writer.code.open("if ({})", condition);
  write_loops(writer, loop.body);
  writer.code.close();
  if (loop.otherwise.empty()) return;
  writer.code.open("else");
  write_loops(writer, loop.otherwise);
  writer.code.close();
}

void write_stop(Writer& writer, const Statement& stop) {
  const std::string code = Expressions(writer).number(stop.condition);
  writer.code.line("if (const auto code = {}; {}) return fault({}, only(code));", code,
                   writer.alike("seat.fails(code)"), stop.check);
}

bool is_run(const Loop& loop) { return loop.is(Statement::Kind::run); }

/// Returns the expression for how often a run or a repeat goes round at most.
std::string write_count(Writer& writer, const Statement& statement) {
  const std::string times = writer.fresh_name();
  const std::string count = Expressions(writer).number(statement.count);
  writer.code.line("const float {} = only({});  // line {}", times, count,
                   writer.line_of(statement));
  const std::string is_sound =
      fmt::format("{0} >= 0 && {0} <= {1}", times, language::most::trial_steps);
  if (statement.check != none)
    writer.code.line("if (!({})) return fault({}, {});", writer.alike(is_sound), statement.check,
                     times);
  return writer.alike(fmt::format("index_of({})", times));
}

/// What decides whether it goes round once more.
void write_test(Writer& writer, const Loop& loop) {
  const Statement& statement = loop.first();
  write_loops(writer, loop.otherwise);
  if (statement.condition != none) writer.code.line("if ({}) break;", condition_of(writer, loop));
  if (statement.check != none)
    writer.code.line("if ({} == {}) return fault({}, infinity());",
                     is_run(loop) ? "steps" : "passes", language::most::trial_steps,
                     statement.check);
  if (is_run(loop)) write_meeting(writer.code, loop.scope);
}

void write_step(Writer& writer) {
  writer.code.line("step();");
  writer.code.line("++steps;");
  if (!writer.plan.watch.picked().empty()) writer.code.line("if (watcher.has_row()) probe_step();");
  if (watches(writer.plan.purpose)) writer.code.line("watcher.end_step(seat, steps);");
}

void write_run_or_repeat(Writer& writer, const Loop& loop) {
  Code& code = writer.code;
  const std::string count = write_count(writer, loop.first());
  code.line("SPIKEVOTE_AS_WRITTEN");
  code.open("for (int left = {}; left > 0; --left)", count);
  write_test(writer, loop);
  if (is_run(loop)) {
    write_step(writer);
  } else {
    if (loop.first().check != none) code.line("++passes;");
    write_loops(writer, loop.body);
  }
  code.close();
}

void write_control(Writer& writer, const Loop& loop) {
  if (loop.first().is_loop()) return write_run_or_repeat(writer, loop);
  loop.first().kind == Statement::Kind::branch ? write_branch(writer, loop)
                                               : write_stop(writer, loop.first());
}

void write_loop(Writer& writer, const Loop& loop) {
  using enum Loop::Kind;
  static const std::map<Loop::Kind, void (*)(Writer&, const Loop&)> printers{
      {shared, write_shared},     {cells, write_cells},     {list, write_list},
      {synapses, write_synapses}, {gather, write_gather},   {catch_up, write_catch_up},
      {connect, write_connect},   {control, write_control}, {barrier, write_barrier},
      {post, write_post}};
  printers.at(loop.kind)(writer, loop);
}

/// Each inlined copy of the step takes as long to compile as the first. So several runs become the
/// parts of one loop, together with what lies between them. A branch around a run only sets a flag
/// for each of its arms, which guards what that arm has.
class SharedStep {
 public:
  SharedStep(Writer& writer, const Loops& loops) : writer_(writer), code_(writer.code) {
    add(loops, "");
  }

  void write() {
    write_pieces(0, runs_.front());
    code_.line("SPIKEVOTE_AS_WRITTEN");
    code_.open("for (int part = 0; part < {}; ++part)", runs_.size());
    code_.line("int left = 0;");
    for_each_part([&](std::size_t part) {
      write_pieces(part == 0 ? runs_[0] : runs_[part - 1] + 1, runs_[part] + 1);
    });
    code_.line("SPIKEVOTE_AS_WRITTEN");
    code_.open("for (; left > 0; --left)");
    for_each_part([&](std::size_t part) { write_test(writer_, *pieces_[runs_[part]].loop); });
    write_step(writer_);
    code_.close();
    code_.close();
    write_pieces(runs_.back() + 1, pieces_.size());
  }

 private:
  struct Piece {
    const Loop* loop;
    std::string guard;               ///< Empty outside branches.
    std::vector<std::string> flags;  ///< Of a branch around a run.
  };

  void add(const Loops& loops, const std::string& guard) {
    for (const Loop& loop : loops) {
      if (is_run(loop)) runs_.push_back(pieces_.size());
      pieces_.push_back({&loop, guard});
      if (!loop.is(Statement::Kind::branch) ||
          runs_among(loop.body) + runs_among(loop.otherwise) == 0)
        continue;
      const std::vector flags{writer_.fresh_name(), writer_.fresh_name()};
      pieces_.back().flags = flags;
      code_.line("bool {} = false, {} = false;", flags[0], flags[1]);
      add(loop.body, flags[0]);
      add(loop.otherwise, flags[1]);
    }
  }

  template <class Action>
  void for_each_part(Action action) {
    for (std::size_t part = 0; part < runs_.size(); ++part) {
      code_.open("if (part == {})", part);
      action(part);
      code_.close();
    }
  }

  void write_pieces(std::size_t first, std::size_t end) {
    for (const auto& [loop, guard, flags] : std::span(pieces_).subspan(first, end - first)) {
      if (!guard.empty()) code_.open("if ({})", guard);
      if (is_run(*loop)) {
        code_.line("left = {};", write_count(writer_, loop->first()));
      } else if (flags.empty()) {
        write_loop(writer_, *loop);
      } else {
        code_.line("{} = {};  // line {}", flags[0], condition_of(writer_, *loop),
                   writer_.line_of(loop->first()));
        code_.line("{} = !{};", flags[1], flags[0]);
      }
      if (!guard.empty()) code_.close();
    }
  }

  Writer& writer_;
  Code& code_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> runs_;  ///< Their places among the pieces.
};

}  // namespace

void write_loops(Writer& writer, const Loops& loops) {
  if (runs_among(loops) > 1 && writer.placement.inlines_step && !writer.plan.team.is_lane())
    return SharedStep(writer, loops).write();
  for (const Loop& loop : loops) write_loop(writer, loop);
}

}  // namespace spikevote::compile
