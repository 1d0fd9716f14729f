#include "compile/control_code.hpp"

#include <utility>

#include "compile/expressions.hpp"
#include "compile/loop_code.hpp"
#include "compile/replay_code.hpp"

namespace spikevote::compile {

Code ControlWriter::replays() {
  writer_.in_step = true;
  for (const auto& [group, deferral] : writer_.plan.deferrals) {
    write_replay(writer_, group);
    replayed_[group] = std::exchange(writer_.accesses, {});
  }
  return std::exchange(writer_.code, {});
}

/// A step follows a step, so it is written twice: once to learn what it leaves pending.
Code ControlWriter::step() {
  const Passes& passes = writer_.plan.passes.at(&writer_.plan.program.step);
  const int names = writer_.names;
  write(passes);
  after_step_ = pending_;
  writer_.code = {};
  writer_.names = names;
  write(passes);
  Accesses all = after_step_;
  all.add(pending_);
  if (all != after_step_) meet();
  writer_.in_step = false;
  return std::exchange(writer_.code, {});
}

Code ControlWriter::section(const Statements& statements) {
  pending_ = {};
  write(writer_.plan.passes.at(&statements));
  meet();
  return std::exchange(writer_.code, {});
}

void ControlWriter::meet() {
  if (!pending_.arrays.empty() && writer_.plan.target.gpu) writer_.code.line("barrier();");
  pending_ = {};
}

void ControlWriter::guarded(const std::function<void()>& fill) {
  Code before = std::exchange(writer_.code, {});
  writer_.accesses = {};
  fill();
  const Code own = std::exchange(writer_.code, std::move(before));
  if (pending_.clashes_with(writer_.accesses)) meet();
  pending_.add(writer_.accesses);
  writer_.code.append(own);
}

void ControlWriter::write(const Passes& passes) {
  for (const Pass& pass : passes) {
    if (pass.kind == Pass::Kind::catch_up) {
      catch_up(pass);
    } else if (pass.kind != Pass::Kind::control) {
      guarded([&] { write_loop(writer_, pass); });
    } else if (const Statement& statement = pass.lines[0].statement; statement.is_loop()) {
      loop(pass);
    } else {
      statement.kind == Statement::Kind::branch ? branch(pass) : stop(statement);
    }
  }
}

/// Only for the events of a GPU is it no call, so that there is less to compile.
void ControlWriter::catch_up(const Pass& pass) {
  const Deferral& deferral = writer_.plan.deferrals.at(pass.group);
  const std::string group = identifier(writer_.plan.program.groups[pass.group].name, pass.group);
  const bool listed = pass.events != none;
  guarded([&] {
    writer_.accesses = replayed_.at(pass.group);
    const std::string arguments =
        fmt::format("index_of({}), {}, {}", writer_.scalar(deferral.recorded),
                    listed ? writer_.event_list(pass.events, Accesses::reads_across) : "nullptr",
                    deferral.settled == none ? "true" : writer_.scalar(deferral.settled) + " != 0");
    if (listed && writer_.plan.target.gpu)
      return writer_.code.line("replay_{}<{}>({});", group, listed, arguments);
    writer_.code.line("catch_up_{}<{}>(*this, {});", group, listed, arguments);
  });
  if (listed || deferral.busy == none || deferral.settled != none) return;
  guarded([&] {
    writer_.fill_cells(writer_.plan.program.groups[pass.group].from,
                       writer_.array(deferral.busy, Accesses::writes_own), "0.0F");
  });
}

void ControlWriter::branch(const Pass& pass) {
  const Statement& statement = pass.lines[0].statement;
  std::string condition;
  guarded([&] { condition = Expressions(writer_).truth(statement.condition); });
  const Accesses before = pending_;
  writer_.code.line("// line {}", writer_.plan.program.source->line_number(statement.at));
  writer_.code.open("if ({})", condition);
  write(pass.body);
  writer_.code.close();
  const Accesses taken = std::exchange(pending_, before);
  if (!pass.otherwise.empty()) {
    writer_.code.open("else");
    write(pass.otherwise);
    writer_.code.close();
  }
  pending_.add(taken);
}

void ControlWriter::stop(const Statement& statement) {
  guarded([&] {
    const std::string code = Expressions(writer_).number(statement.condition);
    writer_.code.line("if (const float code = {}; code != 0.0F) return fault({}, code);", code,
                      statement.check);
  });
}

void ControlWriter::loop(const Pass& pass) {
  Code& code = writer_.code;
  const Statement& statement = pass.lines[0].statement;
  const bool runs = statement.kind == Statement::Kind::run;
  const std::string times = writer_.fresh_name();
  guarded([&] {
    const std::string count = Expressions(writer_).number(statement.count);
    code.line("const float {} = {};  // line {}", times, count,
              writer_.plan.program.source->line_number(statement.at));
  });
  meet();
  code.line("if (!({0} >= 0 && {0} <= {1})) return fault({2}, {0});", times,
            language::most::trial_steps, statement.check);
  code.open("for (int left = index_of({}); left > 0; --left)", times);
  if (statement.condition != none) {
    if (runs) pending_ = after_step_;
    write(pass.otherwise);
    std::string condition;
    guarded([&] { condition = Expressions(writer_).truth(statement.condition); });
    code.line("if ({}) break;", condition);
  }
  code.line("if ({} == {}) return fault({}, infinity());", runs ? "steps" : "passes",
            language::most::trial_steps, statement.check);
  Accesses after = pending_;
  if (runs) {
    if (pending_ != after_step_) meet();
    code.line("step();");
    code.line("++steps;");
    if (rehearses(writer_.plan.purpose))
      code.line("if (const int row = probed_row(launch, steps); row >= 0) probe(row);");
    after.add(after_step_);
  } else {
    code.line("++passes;");
    write(pass.body);
    meet();
  }
  code.close();
  pending_ = std::move(after);
}

}  // namespace spikevote::compile
