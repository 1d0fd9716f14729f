#include "results/expectations.hpp"

#include <fmt/format.h>

#include "study/expectations.hpp"
#include "support/text.hpp"

namespace spikevote {

std::vector<Finding> check_expectations(const Results& results) {
  if (results.verdict) return check_expectations(*results.verdict->best);
  const Study& study = results.study();
  std::vector<Finding> all;
  for (const Expectation& own : study.expectations) {
    const auto block = static_cast<int>(own.block.value_or(results.blocks()));
    for (const std::size_t point : points_of(study, own)) {
      const Statistics found = results.statistics(own.measure, point, block);
      const int failed = results.failed_runs(point, block);
      all.push_back(
          {failed == 0 && is_met(own, found.mean),
           fmt::format("{}: {} at {}, block {}: expected {}, found {}{}", own.origin, own.measure,
                       study.describe(point), block, bounds_text(own),
                       found.count == 0
                           ? "no value"
                           : fmt::format("{:.6g} in {}", found.mean, counted(found.count, "run")),
                       failed == 0 ? "" : fmt::format(", and {} failed", counted(failed, "run")))});
    }
  }
  return all;
}

}  // namespace spikevote
