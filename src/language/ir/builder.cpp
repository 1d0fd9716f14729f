#include "language/ir/builder.hpp"

#include <fmt/format.h>

namespace spikevote::language {

void Builder::assign(int variable, NodeId value, NodeId guard) const {
  out.push_back(
      {Statement::Kind::assign, at, program.variables[variable].group, {{variable, value}}, guard});
}

NodeId Builder::hold(int group, NodeId value, std::string name, NodeId guard) const {
  const int variable =
      program.add_variable({.group = group, .name = std::move(name), .needed_if = needed_if});
  assign(variable, value, group == outer_group ? none : guard);
  return program.load(variable);
}

NodeId Builder::fold(const Over& over, Fold how, NodeId term) const {
  Graph& graph = program.graph;
  const Group& group = program.groups[over.group];
  const char* name = std::array{"sum", "min", "max"}.at(static_cast<int>(how));
  int terms = none;
  if (group.kind == Group::Kind::synapses) {
    terms = program.add_variable({.group = over.outgoing ? group.from : group.to,
                                  .name = fmt::format("{} over {}", name, group.name),
                                  .needed_if = needed_if});
    out.push_back({.kind = Statement::Kind::gather,
                   .at = at,
                   .group = over.group,
                   .sets = {{terms, term}},
                   .condition = over.condition,
                   .fold = how,
                   .outgoing = over.outgoing});
    if (over.for_each_cell) return program.load(terms);
  } else {
    if (over.condition != none)
      term = graph.make(Op::select, over.condition, term, graph.literal(identity_of(how)));
    if (group.kind == Group::Kind::shared) return term;
    const NodeId held = hold(over.group, term, "term");
    terms = graph[held].id;
  }
  const NodeId total =
      graph.add({.op = Op::total, .id = terms, .reach = on::network | on::moment, .fold = how});
  return hold(outer_group, total, name);
}

}  // namespace spikevote::language
