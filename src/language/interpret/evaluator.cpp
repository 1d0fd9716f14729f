#include "language/interpret/evaluator.hpp"
#include "numerics/indices.hpp"
#include "numerics/poisson.hpp"
#include "numerics/wiring.hpp"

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

float Evaluator::draw(const Node& node, const World& world, std::size_t k) const {
  const auto operand = [&](std::size_t which) { return at(node.operands[which], k); };
  const auto word = [&](int which) { return numerics::to_word(operand(which)); };
  if (node.op == Op::frozen)
    return numerics::frozen(world.frozen_stream, operand(0), operand(1), operand(2));
  if (node.op == Op::shuffled)
    return numerics::shuffled(world.frozen_stream.low, world.frozen_stream.high, operand(0),
                              operand(1), operand(2));
  const auto numbers = numerics::draw(numerics::for_repeat(world.stream, word(4)), node.id, word(0),
                                      word(1), word(2), word(3));
  if (node.op == Op::uniform) return numerics::uniform(numbers);
  if (node.op == Op::normal) return numerics::normal(numbers);
  if (node.op == Op::chance) return numerics::chance(numbers, operand(first_argument)) ? 1 : 0;
  if (node.op == Op::poisson) return numerics::poisson(numbers, operand(first_argument));
  return numerics::binomial(numbers, operand(first_argument), operand(first_argument + 1));
}

float Evaluator::read(const Node& node, const World& world, const Members& members,
                      std::size_t k) const {
  const auto operand = [&](int which) { return at(node.operands[which], k); };
  const auto events = [&] { return numerics::EventIndex{world.setting->indices[node.id]->data()}; };
  const Synapse& member = members.all[k];
  const int cell = node.members() == on::pre ? member.pre : member.post;
  if (node.is(Operation::random)) return draw(node, world, k);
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
    case Op::has_old_wiring:
      return world.has_old_wiring ? 1 : 0;
    case Op::repeat:
      return static_cast<float>(member.repeat);
    case Op::edge_row:
      return static_cast<float>(member.edge_row);
    case Op::edge:
      return world.setting->tables[world.program.table_of(node)]->at(member.edge_row,
                                                                     static_cast<int>(operand(0)));
    case Op::busy_step:
      return events().busy_step(operand(0), world.steps);
    case Op::events:
      return events().spikes(operand(0), operand(1), operand(2), operand(2));
    case Op::lagged: {
      const std::vector<float>& ring = world.variables[node.id];
      const auto rows = static_cast<std::size_t>(operand(2));
      return ring[(static_cast<std::size_t>(operand(1)) + rows -
                   static_cast<std::size_t>(operand(0))) %
                      rows * (ring.size() / rows) +
                  member.pre];
    }
    default:
      break;
  }
  boost::container::small_vector<float, 16> operands;
  for (const int column : node.operands) operands.push_back(at(column, k));
  return world.setting->given(node, {operands.data(), operands.size()});
}

}  // namespace spikevote::language
