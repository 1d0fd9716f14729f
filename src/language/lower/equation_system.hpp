#pragma once

// What the integrators need to know about neighbouring equations.

#include <optional>

#include "language/ir/walk.hpp"
#include "language/lower/lets.hpp"

namespace spikevote::language {

class EquationSystem {
 public:
  using Values = std::vector<NodeId>;

  EquationSystem(Program& program, Lets& lets, const Statement& equations);

  [[nodiscard]] std::size_t size() const { return values.size(); }

  /// b, if change i is a + b x for the variable j. That is 0 if it doesn't read x, and `none` if it
  /// is not linear in x. The form is judged from + - * / and choices, as they are written.
  NodeId slope(std::size_t i, std::size_t j);
  /// The variables that act on variable i, directly or through others, and i itself.
  const std::vector<std::size_t>& behind(std::size_t i);
  /// Whether variable i acts on itself through another.
  bool is_in_a_loop(std::size_t i);
  bool reads_time(std::size_t i) { return reads_time_(changes[i]); }

  /// Gives expressions as they are when the variables have other values, and `t` is later by
  /// `later`. A condition on `t` alone stays as it is at the start of the step.
  Rewriter moved_to(Values others, NodeId later);

  /// Splits the first `count` expressions on their conditions, until they depend on none of
  /// `unwanted`. In each case, build() gets all the expressions, and the result chooses among what
  /// it returns. It is `none` if conditions don't suffice, or make too many cases.
  NodeId by_cases(const Values& expressions, std::size_t count, Reach unwanted,
                  const std::function<NodeId(const Values&)>& build, int depth = 0);

  Graph& graph;
  Values values;   ///< The variables, as they are before the step.
  Values changes;  ///< Their derivatives, with lets written out.

 private:
  [[nodiscard]] NodeId condition_within(const Values& expressions, Reach unwanted) const;
  Values given(Values expressions, NodeId condition, bool holds);

  const Lets& lets_;
  std::map<NodeId, std::size_t> places_;        ///< Of the values.
  std::vector<std::vector<std::size_t>> read_;  ///< The variables that each change reads.
  std::map<std::size_t, std::vector<std::size_t>> behind_;
  std::map<std::pair<std::size_t, std::size_t>, NodeId> slopes_;
  Search reads_values_;
  Search reads_time_;
};

}  // namespace spikevote::language
