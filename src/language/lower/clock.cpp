// Arithmetic on `t` with parameters is done exactly, by numerics/exact.hpp, and rounded once.
//
//     t % 10 ms < 0.3 ms     becomes     0 < exact(t - 10 * floor(t * (1 / 10)) < 0.3)

#include "language/ir/walk.hpp"
#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

/// Whether a multiple of the period is reached in this step.
NodeId every(Graph& graph, NodeId period) {
  const NodeId dt = graph.parameter(dt_parameter);
  if (graph[period].is_fixed()) {
    const NodeId now = graph.leaf(Op::time);
    const NodeId span = graph.make(Op::maximum, period, dt);
    return graph.make(Op::less, graph.make(Op::floor_divide, now, span),
                      graph.make(Op::floor_divide, graph.make(Op::add, now, dt), span));
  }
  // Any other period is a float, so it is taken as 64ths of a step if it is within rounding of
  // that.
  const NodeId one = graph.literal(1);
  const NodeId steps = graph.make(Op::maximum, graph.make(Op::divide, period, dt), one);
  const NodeId tidy = graph.make(
      Op::multiply, graph.make(Op::round, graph.make(Op::multiply, steps, graph.literal(64))),
      graph.literal(1.0 / 64));
  const NodeId is_near =
      graph.make(Op::less, graph.make(Op::abs, graph.make(Op::subtract, tidy, steps)),
                 graph.make(Op::multiply, steps, graph.literal(0x1p-21)));
  const NodeId done = graph.make(Op::add, graph.leaf(Op::steps), one);
  return graph.make(
      Op::less, graph.make(Op::remainder, done, graph.make(Op::select, is_near, tidy, steps)), one);
}

/// Dividing doubles is slow on a GPU, so the host takes the reciprocal where it can.
NodeId with_products(Graph& graph, NodeId id) {
  const Op op = graph[id].op;
  const auto [a, b, c] = graph[id].first_three();
  if (op != Op::divide && op != Op::floor_divide && op != Op::remainder) return id;
  const NodeId quotient =
      graph[b].is_fixed() ? graph.make(Op::multiply, a, graph.make(Op::divide, graph.literal(1), b))
                          : graph.make(Op::divide, a, b);
  if (op == Op::divide) return quotient;
  const NodeId whole = graph.make(Op::floor, quotient);
  return op == Op::floor_divide ? whole
                                : graph.make(Op::subtract, a, graph.make(Op::multiply, b, whole));
}

}  // namespace

void make_clock_exact(Program& program) {
  Graph& graph = program.graph;
  Rewriter without_every(graph, {}, [&](NodeId id) {
    return graph[id].op == Op::every ? every(graph, graph[id].operands[0]) : id;
  });
  change_roots(program, std::ref(without_every));

  Search is_inexact = off_the_clock(graph);
  Rewriter simplified(
      graph, [&](NodeId id) { return graph[id].is_fixed() ? id : none; },
      [&](NodeId id) { return with_products(graph, id); });
  Rewriter made_exact(graph, [&](NodeId id) {
    if (graph[id].is_fixed() || graph[id].op == Op::time) return id;
    if (is_inexact(id)) return none;
    const NodeId value = graph.make(Op::exact, simplified(id));
    return graph[id].is(Operation::truth) ? graph.make(Op::less, graph.literal(0), value) : value;
  });
  change_roots(program, std::ref(made_exact));
}

Search off_the_clock(const Graph& graph) {
  const auto is_fixed = [&graph](NodeId id) { return graph[id].is_fixed(); };
  return {graph,
          [&graph](NodeId id) {
            const Node& node = graph[id];
            return !node.is_fixed() && node.op != Op::time && node.op != Op::every &&
                   !node.is(Operation::on_clock);
          },
          is_fixed};
}

}  // namespace spikevote::language
