#pragma once

// Questions that the passes ask about expressions.

#include "compile/plan.hpp"

namespace spikevote::compile {

/// Those of the statement itself, and not of its body.
std::set<int> variables_read(const Graph& graph, const Statement& statement);
std::set<int> variables_read(const Graph& graph, const std::vector<NodeId>& roots);
bool overlap(const std::set<int>& a, const std::set<int>& b);

/// An expression of the presynaptic cell, as that cell's own population would have it.
NodeId as_own_cell(Graph& graph, NodeId id);

/// What an expression comes to if the parts for which `is_zero` holds are 0. A product vanishes
/// only if its other factor can be NaN or infinite no sooner than some variable is.
NodeId with_zeros(Program& program, NodeId root, const std::function<bool(NodeId)>& is_zero);

/// A condition on one cell of a synapse, without which a statement does nothing.
struct Gate {
  /// By how much it is likely to rule out: any factor that can be 0, a spike, or an `if`.
  enum class Kind : std::uint8_t { open, factor, event, condition };

  NodeId cell_condition =
      none;            ///< As the cell's own population would have it, or else a lagged spike.
  NodeId rest = none;  ///< What is left of the statement's condition.
  Kind kind = Kind::open;
  bool by_column = false;  ///< Whether the cell is the postsynaptic one.
};
Gate best_gate(Plan& plan, const Statement& statement);

}  // namespace spikevote::compile
