#include "compile/passes/deferral/skip.hpp"

#include <algorithm>

#include "compile/passes/analysis.hpp"

namespace spikevote::compile {
namespace {

bool only_clips(const Graph& graph, NodeId value, NodeId own) {
  while (graph[value].op == Op::minimum || graph[value].op == Op::maximum) {
    if (graph[graph[value].operands[1]].reach != 0) return false;
    value = graph[value].operands[0];
  }
  return value == own;
}

int writers_of(const Statements& statements, int variable) {
  int count = 0;
  for (const Statement& statement : statements)
    count += static_cast<int>(std::ranges::count(statement.sets, variable, &Assignment::variable));
  return count;
}

}  // namespace

std::set<int> zero_at_first(const Program& program, int group) {
  std::set<int> zeros;
  for (const Statement& statement : program.trial_states) {
    for (const auto& [variable, value] : statement.sets) {
      if (statement.kind == Statement::Kind::assign && statement.group == group &&
          program.graph.is(value, 0))
        zeros.insert(variable);
    }
  }
  return zeros;
}

bool stands_still(Program& program, const Statements& statements, Stillness given) {
  std::set<int>& zeros = given.zeros;
  const Graph& graph = program.graph;
  const auto is_zero = [&](NodeId id) {
    const Node& node = graph[id];
    if (given.silent && node.members() == on::pre && (node.reach & on::moment) != 0) return true;
    return node.op == Op::load && zeros.contains(node.id);
  };
  for (const Statement& statement : statements) {
    if (statement.condition != none &&
        graph.is(with_zeros(program, statement.condition, is_zero), 0))
      continue;
    for (const auto& [variable, value] : statement.sets) {
      const NodeId left = with_zeros(program, value, is_zero);
      if (program.variables[variable].kind == Variable::Kind::temporary) {
        if (graph.is(left, 0)) zeros.insert(variable);
        continue;
      }
      const NodeId own = program.load(variable);
      const bool clips = given.may_clip && statement.condition == none &&
                         writers_of(statements, variable) == 1 && only_clips(graph, left, own);
      if (zeros.contains(variable) ? !graph.is(left, 0) : left != own && !clips) return false;
    }
  }
  return true;
}

Quiet quietness(Plan& plan, const Statements& statements, bool guarded) {
  Program& program = plan.program;
  const int group = statements.front().group;
  if (stands_still(program, statements, {.silent = true})) return Quiet::while_zero;
  bool changed_in_trial = false;
  for_each_statement(program.trial, [&](const Statement& statement) {
    changed_in_trial =
        changed_in_trial || (statement.kind == Statement::Kind::assign && statement.group == group);
  });
  const bool still =
      !changed_in_trial &&
      stands_still(program, statements,
                   {.zeros = zero_at_first(program, group), .silent = true, .may_clip = !guarded});
  return still ? Quiet::until_first : Quiet::never;
}

NodeId idles_without(Plan& plan, const Statements& statements, std::size_t index) {
  const Graph& graph = plan.program.graph;
  const Statement& statement = statements[index];
  const auto [variable, value] = statement.sets.front();
  if (statement.sets.size() > 1 || statement.condition != none ||
      writers_of(statements, variable) > 1 ||
      plan.program.variables[variable].kind == Variable::Kind::temporary)
    return none;
  const auto is_shared = [&](NodeId id) { return graph[id].members() == 0; };
  for (const NodeId shared : graph.schedule({value}, is_shared)) {
    if (!is_shared(shared) || (graph[shared].reach & on::moment) == 0) continue;
    const NodeId left = with_zeros(plan.program, value, [&](NodeId id) { return id == shared; });
    const bool repeats = std::ranges::all_of(graph.schedule({left}), [&](NodeId id) {
      const Node& node = graph[id];
      if (node.op == Op::load && node.id == variable) return true;
      return (node.reach & on::moment) == 0 || node.is(Operation::pure);
    });
    if (repeats) return shared;
  }
  return none;
}

}  // namespace spikevote::compile
