#include "language/interpret/evaluator.hpp"
#include "numerics/poisson.hpp"

#include <algorithm>

namespace spikevote::language {

float fold_pair(Fold how, float a, float b) {
  return apply(std::array{Op::add, Op::minimum, Op::maximum}.at(static_cast<int>(how)), a, b, 0);
}

float fold_in_order(Fold how, std::span<const float> items) {
  std::array<float, 32> partial{};
  partial.fill(identity_of(how));
  for (std::size_t k = 0; k < items.size(); ++k)
    partial[k % 32] = fold_pair(how, partial[k % 32], items[k]);
  for (std::size_t half = 16; half > 0; half /= 2) {
    for (std::size_t k = 0; k < half; ++k)
      partial[k] = fold_pair(how, partial[k], partial[k + half]);
  }
  return partial[0];
}

Evaluator::Evaluator(const Graph& graph, const std::vector<NodeId>& roots) {
  const std::vector<NodeId> order =
      graph.schedule(roots, [&](NodeId id) { return graph[id].op == Op::exact; });
  const auto column_of = [&](NodeId id) {
    return id == none ? none
                      : static_cast<int>(std::ranges::lower_bound(order, id) - order.begin());
  };
  for (const NodeId id : order) {
    Column& column = columns_.emplace_back(
        Column{graph[id], std::vector<float>(graph[id].members() != 0 ? Members::most : 1)});
    if (column.node.op == Op::exact) continue;
    std::ranges::transform(column.node.operands, column.node.operands.begin(), column_of);
  }
  std::ranges::transform(roots, std::back_inserter(roots_), column_of);
}

void Evaluator::evaluate(const World& world, const Members& members, bool varying) {
  for (auto& [node, values] : columns_) {
    if ((node.members() != 0) != varying) continue;
    const auto [a, b, c] = node.first_three();
    const bool is_arithmetic = node.is(Operation::arithmetic);
    for (std::size_t k = 0; k < members.count; ++k)
      values[k] = is_arithmetic ? apply(node.op, at(a, k), at(b, k), at(c, k))
                                : read(node, world, members, k);
  }
}

float Evaluator::read(const Node& node, const World& world, const Members& members,
                      std::size_t k) const {
  const auto operand = [&](int which) { return at(node.operands[which], k); };
  const auto word = [&](int which) { return numerics::to_word(operand(which)); };
  const auto draw = [&] {
    return numerics::draw(world.stream, node.id, word(0), word(1), word(2), word(3));
  };
  const int cell = (node.members() == on::pre ? members.pre : members.cell)[k];
  switch (node.op) {
    case Op::exact:
      return numerics::exact::rounded(
          world.setting->exact_value_of(world.program.graph, node.operands[0], world.steps));
    case Op::learning:
      return world.learning ? 1 : 0;
    case Op::trial_number:
      return world.trial_number;
    case Op::steps:
      return static_cast<float>(world.steps);
    case Op::passes:
      return static_cast<float>(world.passes);
    case Op::time:
      return static_cast<float>(world.steps * world.setting->dt_ms());
    case Op::index:
      return static_cast<float>(cell);
    case Op::load:
      return world.variables[node.id][node.members() == on::member ? members.first + k : cell];
    case Op::element: {
      const std::vector<float>& cells = world.variables[node.id];
      const int index = checked_index(operand(0), static_cast<int>(cells.size()));
      return index == none ? numerics::not_a_number() : cells[index];
    }
    case Op::total:
      return fold_in_order(node.fold, world.variables[node.id]);
    case Op::uniform:
      return numerics::uniform(draw());
    case Op::normal:
      return numerics::normal(draw());
    case Op::chance:
      return numerics::chance(draw(), operand(4)) ? 1 : 0;
    case Op::poisson:
      return numerics::poisson(draw(), operand(4));
    case Op::frozen:
      return numerics::frozen(world.frozen_stream, operand(0), operand(1), operand(2));
    default:
      break;
  }
  boost::container::small_vector<float, 16> operands;
  for (const int column : node.operands) operands.push_back(at(column, k));
  return world.setting->given(node, {operands.data(), operands.size()});
}

}  // namespace spikevote::language
