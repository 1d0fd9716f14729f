#include "language/lower/bounds.hpp"

#include <algorithm>

namespace spikevote::language {
namespace {

/// Expressions that parameters decide. Rounding keeps the order of numbers, so the same operations
/// on the bounds give the bounds of the result, to the bit.
struct Bounds {
  NodeId low;
  NodeId high;
};

class BoundFinder {
 public:
  BoundFinder(Program& program, int group)
      : program_(program), graph_(program.graph), group_(group) {}

  std::optional<Bounds> of(NodeId root) {
    const auto is_plain = [&](NodeId id) {
      return graph_[id].is_fixed() || graph_[id].is(Operation::truth);
    };
    for (const NodeId id : graph_.schedule({root}, is_plain)) known_[id] = find(id);
    return known_.at(root);
  }

 private:
  Bounds spanning(const std::vector<NodeId>& values) {
    Bounds all{values[0], values[0]};
    for (const NodeId value : values)
      all = {graph_.make(Op::minimum, all.low, value), graph_.make(Op::maximum, all.high, value)};
    return all;
  }

  Bounds of_cells(Reach side) {
    const Group& own = program_.groups[group_];
    const int end = side == on::pre ? own.from : own.to;
    const int population = own.kind == Group::Kind::synapses ? end : group_;
    const NodeId cells = graph_.parameter(program_.groups[population].cells);
    return {graph_.literal(0), graph_.make(Op::subtract, cells, graph_.literal(1))};
  }

  std::optional<Bounds> find(NodeId id) {
    const Node node = graph_[id];
    if (node.is_fixed()) return Bounds{id, id};
    if (node.is(Operation::truth)) return Bounds{graph_.literal(0), graph_.literal(1)};
    if (node.op == Op::uniform) return Bounds{graph_.literal(0), graph_.literal(1 - 0x1p-24)};
    if (node.op == Op::index) return of_cells(node.members());

    // These only rise or fall with each operand, so they are most extreme at the corners.
    const auto [a, b, c] = node.first_three();
    constexpr std::array monotonic{Op::negate,  Op::add,     Op::subtract, Op::multiply,
                                   Op::minimum, Op::maximum, Op::floor,    Op::round};
    const bool by_fixed =
        (node.op == Op::divide || node.op == Op::floor_divide) && graph_[b].is_fixed();
    if (!by_fixed && std::ranges::count(monotonic, node.op) == 0) return std::nullopt;
    const std::optional<Bounds> left = known_.at(a);
    const std::optional<Bounds> right = b == none ? Bounds{none, none} : known_.at(b);
    if (!left || !right) return std::nullopt;
    std::vector<NodeId> corners;
    for (const NodeId x : {left->low, left->high}) {
      for (const NodeId y : {right->low, right->high})
        corners.push_back(graph_.make(node.op, x, y));
    }
    return spanning(corners);
  }

  Program& program_;
  Graph& graph_;
  int group_;
  std::map<NodeId, std::optional<Bounds>> known_;
};

}  // namespace

NodeId may_be_outside(Program& program, NodeId index, NodeId size, int group) {
  Graph& graph = program.graph;
  const auto bounds =
      graph.terms(index) < 1000 ? BoundFinder(program, group).of(index) : std::nullopt;
  if (!bounds) return graph.literal(1);
  return graph.make(
      Op::logical_not,
      graph.both(graph.make(Op::less_equal, graph.literal(0), graph.make(Op::round, bounds->low)),
                 graph.make(Op::less, graph.make(Op::round, bounds->high), size)));
}

}  // namespace spikevote::language
