#pragma once

// Formulas as trees, and their algebra.

#include <optional>
#include <string>
#include <vector>

namespace spikevote::search {

struct Tree {
  [[nodiscard]] int size() const;

  /// In the model language, with no more brackets than it needs.
  [[nodiscard]] std::string text() const;

  std::string name;  ///< An operator or an argument. It is empty for a number.
  std::vector<Tree> operands;
  double number = 0;
};

int operands_of(const std::string& operation);

struct Simplified {
  Tree tree;        ///< It is no larger than it was.
  std::string key;  ///< Multiplied out. Formulas that have the same are equal.
};

/// Null for a formula that divides by 0, or whose numbers outgrow a float.
std::optional<Simplified> simplified(const Tree& tree);

/// The operators, arguments and constants in a Tree::text().
int size_of_text(const std::string& text);

}  // namespace spikevote::search
