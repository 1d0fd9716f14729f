// A delayed variable goes into a ring at the end of each step, and the oldest row comes out. The
// synapses read what came out.

#include <fmt/format.h>

#include "language/ir/builder.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

/// Returns what the synapses read. Stored states know these variables by their names.
NodeId add_ring(Program& program, int variable, int synapses, Statements& step_end) {
  using Kind = Statement::Kind;
  Graph& graph = program.graph;
  const Group& group = program.groups[synapses];
  const Variable source = program.variables[variable];
  const auto companion = [&](std::string_view role, int owner) {
    return program.add_variable({source.kind, owner,
                                 fmt::format("{} {} {}", source.name, role, group.name),
                                 Variable::Role::delay});
  };
  const int ring = companion("on its way to", source.group);
  const int arrived = companion("at", source.group);
  const int head = companion("row for", outer_group);
  program.variables[ring].ring_of = synapses;
  program.variables[ring].ring_head = head;
  program.variables[ring].ring_arrival = arrived;

  const Offset at = group.delay_at;
  const NodeId zero = graph.literal(0);
  const NodeId now = program.load(variable);
  const Builder first{program, program.section_for(source.kind), at};
  first.out.push_back({Kind::fill_ring, at, source.group, {{ring, now}}});
  first.assign(arrived, now);
  first.assign(head, zero);

  const NodeId is_delayed = program.add_switch(graph.make(Op::less, zero, group.delay));
  const NodeId row = program.load(head);
  const NodeId next = graph.make(Op::add, row, graph.literal(1));
  const NodeId wrapped =
      graph.make(Op::select, graph.make(Op::less, next, group.delay), next, zero);
  step_end.push_back({.kind = Kind::branch,
                      .at = at,
                      .condition = is_delayed,
                      .body = {{Kind::write_ring, at, source.group, {{ring, now}}, none, row},
                               {Kind::assign, at, outer_group, {{head, wrapped}}},
                               {.kind = Kind::read_ring,
                                .at = at,
                                .group = source.group,
                                .sets = {{arrived}},
                                .count = row,
                                .ring = ring}}});
  return graph.make(Op::select, is_delayed, program.load(arrived, on::pre),
                    program.load(variable, on::pre));
}

}  // namespace

void add_delay_rings(Program& program) {
  Graph& graph = program.graph;
  Statements step_end;
  std::map<NodeId, NodeId> reads;
  // Networks that were saved in format 1 list the rings in this order, which is that of the text.
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::delayed)
      reads[id] = add_ring(program, graph[graph[id].operands[0]].id, graph[id].id, step_end);
  }
  Rewriter from_rings(graph, [&](NodeId id) { return reads.contains(id) ? reads.at(id) : none; });
  change_roots(program, std::ref(from_rings));
  std::ranges::move(step_end, std::back_inserter(program.step));
}

}  // namespace spikevote::language
