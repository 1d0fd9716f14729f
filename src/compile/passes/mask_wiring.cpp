// A `where` that keeps most pairs becomes a mask on a full matrix. Statements then change the
// synapses that don't exist too, which does no harm, because only a reduction can show a synapse to
// anything else, and reductions heed the mask.

#include <algorithm>

#include "compile/plan.hpp"

namespace spikevote::compile {
namespace {

/// Such as `pre.i != post.i`, which is quicker to work out again than to look up.
bool is_cheap(const Graph& graph, NodeId where) {
  return graph.terms(where) <= 6 && std::ranges::all_of(graph.schedule({where}), [&](NodeId id) {
           const Node& node = graph[id];
           if (node.op == Op::entry) return node.members() == 0;
           return node.op == Op::index || (node.is(Operation::pure) && !node.is(Operation::costly));
         });
}

void mask_group(Program& model, int group) {
  model.groups[group].sparse = false;
  const int mask =
      model.add_variable({Variable::Kind::constant, group, "which exist", Variable::Role::mask});
  NodeId exists = model.load(mask);
  for (Statements* section : model.sections()) {
    for_each_statement(*section, [&](Statement& statement) {
      if (statement.group != group) return;
      if (statement.kind == Statement::Kind::connect) {
        statement.sets = {{mask}};
        if (is_cheap(model.graph, statement.condition)) exists = statement.condition;
      } else if (statement.kind == Statement::Kind::gather && statement.outgoing &&
                 statement.fold == Fold::sum) {
        statement.mask = mask;  // The order of its sum goes by rank among those that exist.
      } else if (statement.kind == Statement::Kind::gather) {
        statement.condition = model.graph.both(statement.condition, exists);
      }
    });
  }
}

}  // namespace

Program mask_wiring(Program model, const Shape& shape) {
  for (const int group : shape.masked) mask_group(model, group);
  return model;
}

}  // namespace spikevote::compile
