// A mean, a minimum or a maximum over no members is 0 in a block. A measure that uses one is
// missing for that trial.

#include "language/lower/lower.hpp"
#include "language/lower/usage.hpp"

namespace spikevote::language {

void leave_out_empty_measures(Program& program) {
  Graph& graph = program.graph;
  const auto may_be_empty = [&](NodeId id) { return graph[id].op == Op::or_zero; };
  for (Statement& statement : program.trial) {
    if (statement.sets.empty() ||
        program.variables[statement.sets[0].variable].kind != Variable::Kind::result)
      continue;
    NodeId& counts = statement.sets[1].value;
    for (const NodeId root : {counts, statement.sets[0].value}) {
      for (const auto& [reduction, used] : uses_within(program, root, may_be_empty)) {
        const NodeId members = graph[reduction].operands[1];
        counts = graph.both(counts,
                            graph.make(Op::logical_or, graph.make(Op::logical_not, used), members));
      }
    }
  }
  Rewriter as_choices(graph, {}, [&](NodeId id) {
    const auto [value, members, unused] = graph[id].first_three();
    return may_be_empty(id) ? graph.make(Op::select, members, value, graph.literal(0)) : id;
  });
  change_roots(program, std::ref(as_choices));
}

}  // namespace spikevote::language
