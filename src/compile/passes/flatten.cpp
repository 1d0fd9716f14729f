// SIMD lanes that hold different networks can't branch apart, so a branch becomes conditions.
//
// Before:  if task.x > 0:
//              cell: v = 0
// After:   taken = task.x > 0
//          cell: if taken: v = 0

#include "compile/plan.hpp"

namespace spikevote::compile {
namespace {

using Kind = Statement::Kind;

/// A branch around a run is the same for all lanes, or else they would not have been chosen.
bool may_differ(const Graph& graph, const Statement& branch) {
  bool has_loop = false;
  const std::span one(&branch, 1);
  for_each_statement(one, [&](const Statement& inner) { has_loop = has_loop || inner.is_loop(); });
  return !has_loop && (graph[branch.condition].reach & on::network) != 0;
}

/// A reduction sets only a temporary, so it can run in any case.
void append_guarded(Graph& graph, Statements statements, NodeId guard, Statements& to) {
  for_each_statement(statements, [&](Statement& statement) {
    if (statement.kind == Kind::assign)
      statement.condition = graph.both(guard, statement.condition);
    if (statement.kind == Kind::stop)
      statement.condition = graph.make(Op::select, guard, statement.condition, graph.literal(0));
  });
  std::ranges::move(statements, std::back_inserter(to));
}

}  // namespace

void flatten_branches(Plan& plan) {
  if (!plan.team.is_lane() || plan.shape.target.gpu) return;
  Graph& graph = plan.program.graph;
  for (Statements* section : plan.program.sections()) {
    replace_statements(*section, [&](Statement& statement, Statements& kept) {
      if (statement.kind != Kind::branch || !may_differ(graph, statement))
        return kept.push_back(std::move(statement));
      const int taken = plan.add_scratch(language::outer_group, "taken");
      kept.push_back(
          {Kind::assign, statement.at, language::outer_group, {{taken, statement.condition}}});
      const NodeId guard = plan.program.load(taken);
      append_guarded(graph, std::move(statement.body), guard, kept);
      append_guarded(graph, std::move(statement.otherwise), graph.make(Op::logical_not, guard),
                     kept);
    });
  }
}

}  // namespace spikevote::compile
