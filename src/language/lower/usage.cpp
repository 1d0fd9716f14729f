#include "language/lower/usage.hpp"

namespace spikevote::language {

std::map<NodeId, NodeId> uses_within(Program& program, NodeId root, const Search::Test& is_wanted,
                                     bool only_fixed) {
  Graph& graph = program.graph;
  Search has_wanted(graph, is_wanted);
  // A temporary may have no value where the conditions before it fail.
  Search is_unsure(graph, [&](NodeId id) {
    return is_wanted(id) || (graph[id].op == Op::load &&
                             program.variables[graph[id].id].kind == Variable::Kind::temporary);
  });
  std::map<NodeId, NodeId, std::greater<>> pending;
  const auto reach = [&](NodeId id, NodeId used, NodeId condition = none, bool holds = true) {
    if (!has_wanted(id)) return;
    if (condition != none && (!only_fixed || graph[condition].is_fixed()))
      used = graph.both(used, holds ? condition : graph.make(Op::logical_not, condition));
    const auto [known, is_new] = pending.try_emplace(id, used);
    if (!is_new && known->second != used)
      known->second = graph.make(Op::logical_or, known->second, used);
  };

  std::map<NodeId, NodeId> uses;
  reach(root, graph.literal(1));
  for (const auto& [id, used] : pending) {
    if (is_wanted(id)) uses[id] = used;
    const Node node = graph[id];
    const auto [a, b, c] = node.first_three();
    if (node.op == Op::select) {
      reach(a, used);
      reach(b, used, a, true);
      reach(c, used, a, false);
    } else if (node.op == Op::logical_and || node.op == Op::logical_or) {
      reach(a, used, is_unsure(b) ? none : b, node.op == Op::logical_and);
      reach(b, used, a, node.op == Op::logical_and);
    } else {
      for (const NodeId operand : node.operands) reach(operand, used);
    }
  }
  return uses;
}

}  // namespace spikevote::language
