#include "language/ir/graph.hpp"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <unordered_set>

#include "numerics/flush_subnormals.hpp"

namespace spikevote::language {
namespace {

/// All that tells two nodes apart, besides their operands. NaN equals NaN here.
auto fields_of(const Node& node) {
  return std::tuple(node.op, node.id, node.reach, numerics::to_bits(node.value),
                    std::bit_cast<std::uint64_t>(node.exact), node.fold, node.by_quantity);
}

float flushed(float value) { return std::abs(value) < 0x1p-126F ? 0.0F : value; }

}  // namespace

std::size_t Graph::Hash::operator()(const Node& node) const {
  std::size_t hash = boost::hash_value(fields_of(node));
  boost::hash_range(hash, node.operands.begin(), node.operands.end());
  return hash;
}
bool Graph::Same::operator()(const Node& a, const Node& b) const {
  return fields_of(a) == fields_of(b) && a.operands == b.operands;
}

NodeId Graph::literal(double value) {
  return add({.value = flushed(static_cast<float>(value)), .exact = value + 0.0});
}

NodeId Graph::make(Op op, NodeId a, NodeId b, NodeId c) {
  Node node{op, {a, b, c}};
  while (node.operands.back() == none) node.operands.pop_back();
  return add(std::move(node));
}

NodeId Graph::both(NodeId a, NodeId b) {
  return a == none || b == none ? std::max(a, b) : make(Op::logical_and, a, b);
}

NodeId Graph::truth_of(NodeId id) {
  return nodes_[id].is(Operation::truth) ? id : make(Op::logical_not, make(Op::logical_not, id));
}

std::vector<NodeId> Graph::conjuncts(NodeId condition) const {
  const auto is_atom = [&](NodeId id) { return nodes_[id].op != Op::logical_and; };
  std::vector<NodeId> parts = schedule({condition}, is_atom);
  std::erase_if(parts, std::not_fn(is_atom));
  return parts;
}

/// An operation on literals is carried out in both precisions.
NodeId Graph::folded(const Node& node) {
  const auto [a, b, c] = node.first_three();
  if (node.op == Op::exact) return literal(nodes_[a].exact);
  const auto value = [&](NodeId id) { return id == none ? 0 : nodes_[id].value; };
  const auto exact = [&](NodeId id) {
    return numerics::exact::given(id == none ? 0 : nodes_[id].exact);
  };
  const numerics::FlushSubnormals flushing;
  return add({.value = flushed(apply(node.op, value(a), value(b), value(c))),
              .exact = apply_exactly(node.op, exact(a), exact(b), exact(c)).value + 0.0});
}

/// Another node with the same bits, or `none`.
NodeId Graph::simplified(const Node& node) {
  const auto [a, b, c] = node.first_three();
  const auto is_literal = [&](NodeId id) { return nodes_[id].op == Op::literal; };
  if ((node.is(Operation::arithmetic) || node.op == Op::exact) &&
      std::ranges::all_of(node.operands, is_literal))
    return folded(node);
  if (node.op == Op::select && is_literal(a)) return nodes_[a].value != 0 ? b : c;
  if (node.op == Op::select && b == c) return b;
  if (node.op == Op::negate && nodes_[a].op == Op::negate) return nodes_[a].operands[0];
  if (b == none) return none;
  if (is_literal(a)) return with_literal(node.op, a, b);
  return is_literal(b) ? with_literal(node.op, b, a) : none;
}

/// The same for an operation of which one side is known.
NodeId Graph::with_literal(Op op, NodeId known, NodeId other) {
  const float value = nodes_[known].value;
  if (op == Op::logical_and) return value != 0 ? truth_of(other) : literal(0);
  if (op == Op::logical_or) return value != 0 ? literal(1) : truth_of(other);
  if (value != nodes_[known].exact) return none;  // 0.99999999 must stay a factor.
  if (op == Op::multiply && std::abs(value) == 1)
    return value > 0 ? other : make(Op::negate, other);
  return op == Op::add && value == 0 ? other : none;
}

NodeId Graph::add(Node node) {
  if (const NodeId simpler = simplified(node); simpler != none) return simpler;
  int terms = 1;
  for (const NodeId operand : node.operands) {
    node.reach |= nodes_[operand].reach;
    terms += terms_[operand];
  }
  const auto [entry, is_new] = known_.try_emplace(node, size());
  if (is_new) {
    nodes_.push_back(std::move(node));
    terms_.push_back(std::min(terms, 1000));
  }
  return entry->second;
}

std::vector<NodeId> Graph::schedule(std::vector<NodeId> roots,
                                    const std::function<bool(NodeId)>& stops) const {
  std::unordered_set<NodeId> seen{none};
  std::vector<NodeId> order;
  while (!roots.empty()) {
    const NodeId id = roots.back();
    roots.pop_back();
    if (!seen.insert(id).second) continue;
    order.push_back(id);
    if (!stops || !stops(id)) std::ranges::copy(nodes_[id].operands, std::back_inserter(roots));
  }
  std::ranges::sort(order);
  return order;
}

NodeId Graph::with_operands(NodeId id, const std::function<NodeId(NodeId)>& replacement) {
  Node node = nodes_[id];
  for (NodeId& operand : node.operands) operand = replacement(operand);
  if (node.operands == nodes_[id].operands) return id;
  node.reach = node.is(Operation::pure) ? 0 : node.reach & ~on::member;
  return add(std::move(node));
}

}  // namespace spikevote::language
