#pragma once

#include "language/ir/program.hpp"

namespace spikevote::language {

/// Appends to a list the statements that some value needs.
struct Builder {
  /// The members that a reduction covers.
  struct Over {
    int group;
    NodeId condition = none;
    bool for_each_cell = false;  ///< Each cell gets the result of its own synapses.
    bool outgoing = false;
  };

  void assign(int variable, NodeId value, NodeId guard = none) const;
  /// Stores the value in a new temporary, and returns the load of that. Only members at which the
  /// guard holds may use it.
  NodeId hold(int group, NodeId value, std::string name, NodeId guard = none) const;  // NOLINT
  [[nodiscard]] NodeId fold(const Over& over, Fold how, NodeId term) const;
  /// The least or greatest of a whole group. That has no order, so sparse synapses go by their
  /// rows, and need no index of their columns.
  [[nodiscard]] NodeId extreme(int group, Fold how, NodeId term) const {
    return fold({.group = group, .outgoing = program.groups[group].sparse}, how, term);
  }

  Program& program;
  Statements& out;
  Offset at;
  NodeId needed_if = none;  ///< See Variable. It applies to the temporaries.
};

}  // namespace spikevote::language
