#pragma once

#include <span>

#include "language/ir/program.hpp"
#include "language/ir/table.hpp"

namespace spikevote::language {

/// The values that a model runs with in one phase of one sweep point.
struct Setting {
  /// The model's own defaults, with no tables yet.
  explicit Setting(const Program& program);

  /// Sets a parameter, in its own unit.
  void set(const Program& program, int parameter, double value);
  [[nodiscard]] double dt_ms() const { return parameters[dt_parameter]; }
  [[nodiscard]] int cells(const Group& population) const {
    return static_cast<int>(parameters[population.cells]);
  }
  /// The value of an expression that parameters and tables alone decide.
  [[nodiscard]] float value_of(const Graph& graph, NodeId fixed) const;
  [[nodiscard]] std::vector<float> values_of(const Graph& graph,
                                             const std::vector<NodeId>& fixed) const;
  /// The same in double. The expression may also read the time, which is that after so many steps.
  [[nodiscard]] numerics::exact::Number exact_value_of(const Graph& graph, NodeId root,
                                                       int steps = 0) const;
  /// The value of a parameter, a table's entry or their like, from those of its operands.
  [[nodiscard]] float given(const Node& node, std::span<const float> operands) const;
  /// The rows of a variable: one for each step of its delay, and at least 1. An absent one has
  /// none.
  [[nodiscard]] int rows_of(const Program& program, int variable) const;

  std::uint64_t seed = 1;
  Integrator integrator = Integrator::automatic;
  std::vector<double> parameters;  ///< In the units that values are held in.
  std::vector<std::shared_ptr<const Table>> tables;
  std::vector<int> named_columns;  ///< For each of the program's headings.
};

/// The item at a rounded index, or `none` if that is out of range.
int checked_index(float index, int size);

}  // namespace spikevote::language
