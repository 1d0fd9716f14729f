#pragma once

#include "results/results.hpp"

namespace spikevote {

/// One run's learning curve, in three numbers.
struct RunSummary {
  RunSummary(const Results& results, std::size_t point, int run);

  double final_score;
  /// The area under the curve by the trapezoid rule, over the learning trials: its mean height.
  double area;
  /// The learning trials before the first test that reaches `analysis.criterion`. NaN if none does,
  /// or if the study has no criterion.
  double trials_to_criterion;
};

/// The point that `plot.compare_to` pairs with this one. None for a point of the baseline itself.
std::optional<std::size_t> baseline_of(const Study& study, std::size_t point);

/// Run by run, the measure at `point` against that at `baseline`.
PairedTest paired_test(const Results& results, std::string_view measure, std::size_t point,
                       std::size_t baseline, int block);

/// What a user should know before trusting the results: saturation, silence and overflow.
std::vector<std::string> cautions(const Results& results);

}  // namespace spikevote
