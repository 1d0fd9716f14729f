// A step copies a ring's oldest row out for every cell, though synapses read it for only a few.
// They can read the ring itself. The copy is part of the stored state, so it is made after each
// run.
//
// Before:  step:  links: if post.spike: w += pre.arrived
//                 cells: ring[head] = trace;  head = next;  arrived = ring[head]
// After:   step:  links: if post.spike: w += ring[head, pre.i]
//                 cells: ring[head] = trace;  head = next

#include <algorithm>

#include "compile/plan.hpp"

namespace spikevote::compile {

void read_rings_in_place(Plan& plan) {
  Program& program = plan.program;
  Graph& graph = program.graph;
  Statements copies;
  replace_statements(program.step, [&](Statement& statement, Statements& kept) {
    (statement.kind == Statement::Kind::read_ring ? copies : kept).push_back(std::move(statement));
  });

  Rewriter from_ring(graph, [&](NodeId id) {
    const Node node = graph[id];
    const auto copy = std::ranges::find(copies, node.id,
                                        [](const Statement& one) { return one.sets[0].variable; });
    if (node.op != Op::load || copy == copies.end()) return none;
    return graph.add({.op = Op::past,
                      .operands = {copy->count, graph.leaf(Op::index, node.members())},
                      .id = copy->ring});
  });
  for (Statements* section : {&program.step, &program.trial}) {
    replace_statements(*section, [&](Statement& statement, Statements& kept) {
      change_roots(statement, std::ref(from_ring));
      if (kept.emplace_back(std::move(statement)).kind == Statement::Kind::run)
        std::ranges::copy(copies, std::back_inserter(kept));
    });
  }
}

}  // namespace spikevote::compile
