#pragma once

// Whether one condition at its best beats another at its best.

#include "results/ranking.hpp"
#include "run/run.hpp"

namespace spikevote {

struct CompareOptions {
  HardwareOptions hardware;
  std::string by;  ///< The axis of the conditions. Empty for axis_of_conditions().
  int runs = 0;    ///< On the fresh seed. 0 for as many as the study has.
  /// The axes at each of whose values the conditions are compared. By default, task_axes().
  std::optional<std::vector<std::string>> each;
};

struct Comparison {
  struct Finalist {
    std::string condition;
    std::string point;
    double chosen_with;          ///< Its mean score in the sweep.
    std::vector<double> scores;  ///< On the fresh seed, by run.
    std::vector<std::string>
        edges;  ///< Of each value that is at an end of what was tuned, that it is.
  };
  /// `first` less `second`: each against `plot.compare_to`, or else every pair.
  struct Pair {
    std::size_t first;
    std::size_t second;
    PairedTest test;
    double corrected_p;
  };
  /// The comparison at one value of each of the `each` axes.
  struct Round {
    std::string name;
    std::string cells;  ///< Those values, for a CSV file.
    std::vector<Finalist> finalists;
    std::vector<Pair> pairs;
  };

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string csv() const;

  std::string score;
  bool less_is_better;
  std::string each_columns;
  std::int64_t seed = 0;
  std::vector<Round> rounds;
};

/// Throws InputError unless the study has conditions to compare, and says which way is better.
void check_comparable(const Study& study, const CompareOptions& options);

/// Runs each condition's best point on a fresh seed. If the sweep has a folder, that gains
/// confirmation.csv.
Comparison compare(const Results& sweep, const std::filesystem::path& folder,
                   const CompareOptions& options = {}, const Observer& observer = {});

}  // namespace spikevote
