// Makes the members' arithmetic cheaper: it takes reciprocals of parameters, multiplies what
// parameters decide first, and fuses a product with a sum.
//
//     x + (-x / tau) * span      becomes     mul_add(-(1 / tau) * span, x, x)

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>

#include "language/lower/lower.hpp"

namespace spikevote::language {
namespace {

/// The operands whose last bit can decide something.
std::span<const NodeId> deciding_operands(const Node& node) {
  const std::span all(node.operands.data(), node.operands.size());
  return node.is(Operation::jumps) ? all : all.first(node.op == Op::select ? 1 : 0);
}

/// The nodes that go on to a condition, a rounding or an index: directly, or by way of a variable
/// that is set without reading itself.
std::vector<bool> deciding_nodes(Program& program, const std::vector<NodeId>& nodes) {
  const Graph& graph = program.graph;
  std::vector<NodeId> pending;
  std::multimap<int, NodeId> values;
  for (const Statements* section : program.sections()) {
    for_each_statement(*section, [&](const Statement& statement) {
      pending.insert(pending.end(), {statement.condition, statement.count});
      for (const auto& [variable, value] : statement.sets) {
        const auto reads_itself = [&, own = variable](NodeId id) {
          return graph[id].op == Op::load && graph[id].id == own;
        };
        if (std::ranges::none_of(graph.schedule({value}), reads_itself))
          values.emplace(variable, value);
      }
    });
  }
  for (const NodeId id : nodes)
    std::ranges::copy(deciding_operands(graph[id]), std::back_inserter(pending));

  std::vector<bool> deciding(graph.size());
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id == none || deciding[id]) continue;
    deciding[id] = true;
    const Node& node = graph[id];
    if (node.op != Op::chance && node.op != Op::poisson && node.op != Op::binomial &&
        node.op != Op::outgrows)
      std::ranges::copy(node.operands, std::back_inserter(pending));
    if (!node.is(Operation::reads_variable)) continue;
    const auto [first, last] = values.equal_range(node.id);
    for (auto value = first; value != last; ++value) pending.push_back(value->second);
    values.erase(first, last);
  }
  return deciding;
}

class Regrouper {
 public:
  explicit Regrouper(Program& program)
      : graph_(program.graph), values_(graph_.size()), factors_(graph_.size()) {
    std::vector<NodeId> roots;
    change_roots(program, [&](NodeId root) { return roots.emplace_back(root); });
    const std::vector<NodeId> nodes = graph_.schedule(roots);
    deciding_ = deciding_nodes(program, nodes);
    for (const NodeId id : nodes) add(id);
  }

  NodeId operator()(NodeId id) const { return values_[id]; }

 private:
  /// A product's factors, multiplied up apart by what they depend on: parameters, shared values,
  /// the presynaptic cell, the cell, and more than one of those cells.
  using Factors = std::array<NodeId, 5>;

  [[nodiscard]] std::size_t level(NodeId id) const {
    const Reach reach = graph_[id].reach;
    if ((reach & on::member) == 0) return reach == 0 ? 0 : 1;
    if ((reach & on::member) == on::pre) return 2;
    return (reach & on::member) == on::cell ? 3 : 4;
  }

  Factors one_factor(NodeId id) {
    Factors factors;
    factors.fill(graph_.literal(1));
    factors.at(level(id)) = id;
    return factors;
  }

  Factors product(Factors a, const Factors& b) {
    for (std::size_t k = 0; k < a.size(); ++k)
      a.at(k) = graph_.make(Op::multiply, a.at(k), b.at(k));
    return a;
  }

  [[nodiscard]] bool has_reciprocal(const Node& quotient) const {
    const Node& divisor = graph_[quotient.operands[1]];
    int exponent = 0;
    const bool power_of_two =
        divisor.op == Op::literal && std::frexp(divisor.value, &exponent) == 0.5F;
    return divisor.reach == 0 &&
           (quotient.by_quantity || (power_of_two && std::abs(exponent) < 100));
  }

  std::optional<Factors> factors_of(const Node& node) {
    const auto [a, b, c] = node.first_three();
    if (node.op == Op::negate) return product(one_factor(graph_.literal(-1)), factors_[a]);
    if (node.op == Op::multiply) return product(factors_[a], factors_[b]);
    if (node.op != Op::divide || !has_reciprocal(node)) return std::nullopt;
    return product(factors_[a], one_factor(graph_.make(Op::divide, graph_.literal(1), values_[b])));
  }

  /// a b + c and its kin in one operation, if the product varies as widely as the sum.
  NodeId fused(NodeId sum) {
    const Node node = graph_[sum];
    if (node.op != Op::add && node.op != Op::subtract) return sum;
    for (const int side : {1, 0}) {
      const Node term = graph_[node.operands.at(side)];
      if (term.op != Op::multiply || level(node.operands.at(side)) != level(sum)) continue;
      NodeId factor = term.operands[0];
      NodeId other = node.operands.at(1 - side);
      NodeId& subtracted = side == 1 ? factor : other;
      if (node.op == Op::subtract) subtracted = graph_.make(Op::negate, subtracted);
      return graph_.make(Op::mul_add, factor, term.operands[1], other);
    }
    return sum;
  }

  void add(NodeId id) {
    const Node node = graph_[id];
    const bool may_change = node.members() != 0 && !deciding_[id];
    if (const auto factors = may_change ? factors_of(node) : std::nullopt) {
      NodeId value = graph_.literal(1);
      for (const NodeId factor : *factors) value = graph_.make(Op::multiply, value, factor);
      values_[id] = value;
      factors_[id] = *factors;
      return;
    }
    const NodeId value = graph_.with_operands(id, std::ref(*this));
    values_[id] = may_change ? fused(value) : value;
    factors_[id] = one_factor(values_[id]);
  }

  Graph& graph_;
  std::vector<bool> deciding_;
  std::vector<NodeId> values_;
  std::vector<Factors> factors_;
};

}  // namespace

void regroup(Program& program) {
  const Regrouper regrouped(program);
  change_roots(program, std::ref(regrouped));
}

}  // namespace spikevote::language
