#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace spikevote {

/// How far a network is through the protocol. Each block is a test, its traces, then learning.
struct Position {
  enum class Step : std::uint8_t { testing, tracing, learning };

  static Position after_test(int block) { return {block, Step::learning, 0}; }
  [[nodiscard]] int finished_tests() const { return block + (step == Step::learning ? 1 : 0); }
  auto operator<=>(const Position&) const = default;

  std::int32_t block = 0;
  Step step = Step::testing;
  std::int64_t done = 0;  ///< Trials of this step.
};

/// A row-major array.
struct Array {
  std::vector<std::size_t> shape;
  std::vector<float> values;
};

/// All that a network needs to go on, as arrays that its family names. Empty at its start.
struct State {
  [[nodiscard]] bool empty() const { return floats.empty() && doubles.empty(); }

  std::map<std::string, std::vector<float>> floats;
  std::map<std::string, std::vector<double>> doubles;
};

/// Everything about one network so far. It is both a result and a checkpoint.
struct History {
  static constexpr const char* abandoned = "abandoned";  ///< A `failure` by the user's wish.

  [[nodiscard]] bool has_failed() const { return failed_block >= 0; }

  Position position;
  /// The numbers of the first trials of the current test and of the current learning block.
  std::uint64_t test_trial = 0;
  std::uint64_t learning_trial = 0;
  std::int32_t failed_block = -1;  ///< The first test that the network failed before, or in.
  std::string failure;             ///< Why, if its family says.
  std::string backend;

  /// By name, then for each test that has the measure.
  std::map<std::string, std::vector<double>> measures;
  std::map<std::string, std::vector<double>> sums;               ///< Of the trials under way.
  std::map<std::string, std::map<std::int32_t, Array>> records;  ///< By name, then block.
  State state;                                                   ///< It may be left out.
};

}  // namespace spikevote
