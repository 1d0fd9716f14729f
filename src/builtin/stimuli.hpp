#pragma once

#include <string>
#include <vector>

namespace spikevote {

/// The user's own stimuli, for the table task.
struct Stimuli {
  int input_cells = 0;
  int learning_rows = 0;
  int test_rows = 0;
  int first_test_row = 0;  ///< 0 if tests use the learning rows.
  /// Row by row: the class's index or the target angle, then a value for each input cell.
  std::vector<float> rows;
  float largest_value = 0;
  std::vector<std::string> classes;  ///< Empty if the targets are angles.
  std::string digest;                ///< A hash of all the above.
  /// The share of the test rows in their commonest class: the best accuracy without the inputs.
  double commonest_share = 0;
  std::vector<std::string> objections;

  /// Their number and the first labels, so that a message shows a mistyped one.
  [[nodiscard]] std::string described_classes() const;
};

}  // namespace spikevote
