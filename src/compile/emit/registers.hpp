#pragma once

// The body of a loop: its variables, and the assignments to them.

#include "compile/emit/expressions.hpp"

namespace spikevote::compile {

/// The variables of one group that a loop's body keeps in registers.
class Registers {
 public:
  Registers(Writer& writer, int group, const Statements& statements);

  /// Declares and loads them, and binds them in `values`.
  void load(Expressions& values) const;

  /// The same, where source(variable) is the expression for one that must be loaded.
  void load(Expressions& values, const std::function<std::string(int)>& source) const;
  void assign(const Expressions& values, const Statements& statements) const;
  void store(const Expressions& values) const;
  /// For statements that may run any number of times, or none.
  void load_all_that_is_kept();
  [[nodiscard]] std::string name(int variable) const;

  /// Whether it must be loaded, and whether it must be stored.
  struct Needs {
    NodeId node = none;  ///< That reads it.
    bool loads = false;
    bool stores = false;
  };
  std::map<int, Needs> variables;

 private:
  Writer& writer_;
  bool of_synapses_;
};

/// Writes one assignment, whose targets are called name(variable). With `guard`, only where that
/// mask holds.
void write_assignment(Writer& writer, Expressions values, const Statement& statement,
                      const std::function<std::string(int)>& name, const std::string& guard);

/// Calls write(statement, guard) for each. Neighbours with one condition share a test of it.
void for_each_guarded(Writer& writer, const Expressions& values,
                      std::span<const Statement> statements,
                      const std::function<void(std::size_t, const std::string&)>& write);

std::vector<NodeId> roots_of(const Statements& statements);

}  // namespace spikevote::compile
