#include "language/ir/setting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numerics/flush_subnormals.hpp"
#include "numerics/propagator.hpp"
#include "support/csv.hpp"

namespace spikevote::language {
namespace {

float table_entry(const Table& table, std::span<const float> indices) {
  const int row = checked_index(indices[0], table.rows);
  const int column = checked_index(indices[1], table.columns);
  const int layer = indices.size() > 2 ? checked_index(indices[2], table.depth) : 0;
  return row == none || column == none || layer == none
             ? std::nanf("")
             : table.at(row, column * table.depth + layer);
}

float propagator_entry(std::span<const float> matrix_and_step, int entry) {
  std::vector entries(matrix_and_step.begin(), matrix_and_step.end() - 1);
  std::vector<double> work(3 * entries.size());
  numerics::to_propagator(static_cast<int>(std::sqrt(entries.size())), entries.data(), 1,
                          matrix_and_step.back(), work.data());
  return entries[entry];
}

float formula_value(const std::vector<float>& code, std::span<const float> arguments) {
  std::array<float, numerics::formula_arguments + numerics::formula_instructions> values{};
  std::ranges::copy(arguments, values.begin());
  return numerics::run_formula(code.data(), values.data(), static_cast<int>(arguments.size()));
}

/// A table holds floats. The shortest decimal that gives one is what its file is likely to have.
double as_written(float value) { return as_number(fmt::format("{}", value)).value_or(value); }

}  // namespace

Setting::Setting(const Program& program) : parameters(program.parameters.size()) {
  for (int k = 0; k < std::ssize(parameters); ++k) set(program, k, program.parameters[k].fallback);
  for (const Formula& formula : program.formulas) formulas.push_back(formula.code);
}

void Setting::set(const Program& program, int parameter, double value) {
  parameters[parameter] =
      std::clamp(program.parameters[parameter].unit.held(value), -3.4e38, 3.4e38);
}

float Setting::given(const Node& node, std::span<const float> operands) const {
  // clang-format off
  switch (node.op) {
    case Op::parameter:  return numerics::exact::rounded({parameters[node.id], 0});
    case Op::integrator: return static_cast<float>(integrator);
    case Op::rows:       return static_cast<float>(tables.at(node.id)->rows);
    case Op::columns:    return static_cast<float>(tables.at(node.id)->columns);
    case Op::depth:      return static_cast<float>(tables.at(node.id)->depth);
    case Op::is_shown:   return shown.contains(node.id) ? 1 : 0;
    case Op::has_gaps:   return tables.at(node.id)->has_gaps ? 1 : 0;
    case Op::heading:    return static_cast<float>(named_columns.at(node.id));
    case Op::entry:      return table_entry(*tables.at(node.id), operands);
    case Op::propagator: return propagator_entry(operands, node.id);
    case Op::formula:    return formula_value(formulas.at(node.id), operands);
    default:             return node.value;
  }
  // clang-format on
}

std::vector<float> Setting::values_of(const Graph& graph, const std::vector<NodeId>& fixed) const {
  const numerics::FlushSubnormals flushing;
  std::unordered_map<NodeId, float> values{{none, 0}};
  std::vector<float> operands;
  for (const NodeId id :
       graph.schedule(fixed, [&](NodeId id) { return graph[id].op == Op::exact; })) {
    const Node& node = graph[id];
    const auto [a, b, c] = node.first_three();
    if (node.op == Op::exact) {
      values[id] = numerics::exact::rounded(exact_value_of(graph, a));
    } else if (node.is(Operation::arithmetic)) {
      values[id] = apply(node.op, values.at(a), values.at(b), values.at(c));
    } else {
      operands.clear();
      for (const NodeId operand : node.operands) operands.push_back(values.at(operand));
      values[id] = given(node, operands);
    }
  }
  std::vector<float> wanted(fixed.size());
  std::ranges::transform(fixed, wanted.begin(), [&](NodeId id) { return values.at(id); });
  return wanted;
}

float Setting::value_of(const Graph& graph, NodeId fixed) const {
  return values_of(graph, {fixed}).front();
}

numerics::exact::Number Setting::exact_value_of(const Graph& graph, NodeId root, int steps) const {
  namespace exact = numerics::exact;
  const numerics::FlushSubnormals flushing;
  std::unordered_map<NodeId, exact::Number> values{{none, false}};
  const auto value = [&](NodeId id) -> exact::Number {
    const Node& node = graph[id];
    const auto [a, b, c] = node.first_three();
    if (node.is(Operation::arithmetic))
      return apply_exactly(node.op, values.at(a), values.at(b), values.at(c));
    if (node.op == Op::time) return exact::time(steps, dt_ms());
    if (node.op == Op::exact) return values.at(a);
    if (node.op == Op::literal) return {node.exact, 0};
    return {node.op == Op::parameter ? parameters[node.id] : as_written(value_of(graph, id)), 0};
  };
  // Generated code is handed only the value of what parameters decide, and not its error.
  for (const NodeId id : graph.schedule({root}))
    values.emplace(id, graph[id].is_fixed() ? exact::given(value(id).value) : value(id));
  return values.at(root);
}

int Setting::delay_rows(const Program& program, int synapses) const {
  return std::max(static_cast<int>(value_of(program.graph, program.groups[synapses].delay)), 1);
}

int checked_index(float index, int size) {
  const float whole = std::nearbyint(index);
  return whole >= 0 && whole < static_cast<float>(size) ? static_cast<int>(whole) : none;
}

}  // namespace spikevote::language
