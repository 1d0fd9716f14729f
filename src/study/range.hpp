#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace spikevote {

/// A sweep's `{ from, to, count or step, scale }`.
struct SweepRange {
  double from = 0;
  double to = 0;
  std::optional<std::int64_t> count;
  std::optional<double> step;  ///< On a log scale, a factor.
  bool logarithmic = false;
};

/// The values, rounded to 12 significant digits. `to` is included if a step lands on it. Throws
/// InputError if they would be none, or more than the limit.
std::vector<double> expand(const SweepRange& range);

}  // namespace spikevote
