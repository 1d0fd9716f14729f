// A count of spikes seldom changes, and the step never reads it. On a GPU it therefore stays in
// memory, where a thread can add to it without waiting, and leaves the chip to other variables.
//
// Before:  cells: count = count + spike
// After:   cells: if spike: tally spike in count

#include "compile/passes/analysis.hpp"
#include "compile/schedule/placement.hpp"

namespace spikevote::compile {
namespace {

using Kind = Statement::Kind;

/// The tally that does what the statement does, if that adds to a variable of a few cells.
std::optional<Statement> as_tally(Plan& plan, Statement statement) {
  Graph& graph = plan.program.graph;
  if (statement.kind != Kind::assign || statement.sets.size() != 1 ||
      plan.program.groups[statement.group].kind != Group::Kind::population)
    return std::nullopt;
  auto& [variable, value] = statement.sets[0];
  const NodeId before = plan.program.load(variable);
  const auto [a, b, unused] = graph[value].first_three();
  if (graph[value].op != Op::add || (a != before && b != before)) return std::nullopt;
  value = a == before ? b : a;
  if (graph[value].op == Op::load && plan.shape.binary.contains(graph[value].id))
    statement.condition = graph.both(statement.condition, value);
  statement.kind = Kind::tally;
  return statement.condition == none ? std::nullopt : std::optional(statement);
}

/// The variables that are needed at every step, for anything but a tally.
std::set<int> in_other_use(Plan& plan) {
  std::set<int> used;
  std::ranges::copy(plan.watch.variables(), std::inserter(used, used.end()));
  const auto note = [&](const Statement& statement) {
    used.merge(variables_read(plan.program.graph, statement));
    for (const Assignment& set : statement.sets) {
      if (statement.kind != Kind::tally) used.insert(set.variable);
    }
  };
  for_each_statement(plan.program.step, [&](const Statement& statement) {
    note(as_tally(plan, statement).value_or(statement));
  });
  for_each_statement(plan.program.trial, [&](const Statement& statement) {
    if (statement.kind != Kind::run) return;
    note(statement);
    for_each_statement(statement.otherwise, note);
  });
  return used;
}

}  // namespace

void keep_tallies(Plan& plan) {
  if (!plan.shape.target.gpu || plan.team.is_lane() || plan.purpose == Purpose::make) return;
  const std::set<int> used = in_other_use(plan);
  for_each_statement(plan.program.step, [&](Statement& statement) {
    const std::optional<Statement> tally = as_tally(plan, statement);
    if (!tally || used.contains(tally->sets[0].variable)) return;
    // For a thread's only cell, or for two in registers, a plain addition is cheaper.
    if (slots_of(plan, statement.group) <= (plan.team.roomy ? 2 : 1)) return;
    statement = *tally;
    plan.tallies.insert(statement.sets[0].variable);
  });
}

}  // namespace spikevote::compile
