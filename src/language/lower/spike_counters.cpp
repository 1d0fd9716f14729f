// A population with a variable `spike` gets a hidden measure of its rate, so that a run can warn
// when it saturates or never fires.

#include <algorithm>
#include <span>

#include "language/ir/builder.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

/// The spikes are counted after the last statement of the step that can change them.
void add_counter(Program& program, int spike) {
  Graph& graph = program.graph;
  const int group = program.variables[spike].group;
  auto place = program.step.begin();
  Offset at = program.groups[group].at;
  for (auto outer = program.step.begin(); outer != program.step.end(); ++outer) {
    std::span one(outer, 1);
    for_each_statement(one, [&](const Statement& inner) {
      if (std::ranges::count(inner.sets, spike, &Assignment::variable) == 0) return;
      place = outer + 1;
      at = inner.at;
    });
  }
  const int counter = program.add_variable(
      {Variable::Kind::trial_state, group, "spikes so far", Variable::Role::spike_counter});
  Builder{program, program.trial_states, at}.assign(counter, graph.literal(0));
  const NodeId fired = program.load(spike);
  program.step.insert(place, {Statement::Kind::assign,
                              at,
                              group,
                              {{counter, graph.make(Op::add, program.load(counter), fired)}}});

  const std::string name = "rate of " + program.groups[group].name;
  const int value = program.add_variable({.kind = Variable::Kind::result, .name = name});
  const int counts =
      program.add_variable({.kind = Variable::Kind::result, .name = name + " counts"});
  program.results.push_back({name, *find_unit("Hz"), "", value, counts, group, at});
  const Builder trial_end{program, program.trial, at};
  const NodeId total = trial_end.fold({group}, Fold::sum, program.load(counter));
  const NodeId cell_time =
      graph.make(Op::multiply, graph.parameter(program.groups[group].cells), graph.leaf(Op::time));
  trial_end.assign(value, graph.make(Op::divide, total, cell_time));
  trial_end.assign(counts, graph.leaf(Op::steps));
}

}  // namespace

void count_spikes(Program& program) {
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    const Variable& own = program.variables[variable];
    if (own.is_declared() && own.name == "spike" && own.kind != Variable::Kind::constant &&
        program.groups[own.group].kind == Group::Kind::population)
      add_counter(program, variable);
  }
}

}  // namespace spikevote::language
