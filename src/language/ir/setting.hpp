#pragma once

#include <span>

#include "language/data/table.hpp"
#include "language/ir/program.hpp"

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
  /// The rows of the rings for a common delay: one for each of its steps, and at least 1.
  [[nodiscard]] int delay_rows(const Program& program, int synapses) const;

  [[nodiscard]] const std::vector<int>& edges_of(int group) const {
    return *indices[tables.size() + group];
  }

  std::uint64_t seed = 1;
  Integrator integrator = Integrator::automatic;
  std::vector<double> parameters;  ///< In the units that values are held in.
  std::vector<std::shared_ptr<const Table>> tables;
  std::vector<std::vector<float>> formulas;  ///< The code of each.
  std::vector<int> named_columns;            ///< For each of the program's headings.
  /// What numerics/indices.hpp reads: for each table its events, and then for each group its edges.
  std::vector<std::shared_ptr<const std::vector<int>>> indices;
  std::set<int> shown;  ///< The lets that the study records.
};

/// The item at a rounded index, or `none` if that is out of range.
int checked_index(float index, int size);

}  // namespace spikevote::language
