#pragma once

#include <limits>
#include <span>
#include <vector>

namespace spikevote {

/// Over runs, in run order. NaN marks a missing run, which is left out.
struct Statistics {
  explicit Statistics(std::span<const double> values);

  /// Half the width of Student's 95% interval for the mean. NaN for fewer than two runs.
  [[nodiscard]] double margin() const;

  /// Of Student's two-sided test that the mean is 0.
  [[nodiscard]] double p_value() const;
  /// Cohen's d. For paired differences it is called d_z.
  [[nodiscard]] double effect_size() const { return mean / sd; }

  int count = 0;
  double mean = std::numeric_limits<double>::quiet_NaN();
  double sd = mean;  ///< The sample SD. NaN for fewer than two runs.
};

/// Two conditions, run by run. If a run of either has no score, then leaving it out would flatter
/// that side. It ranks below any that has one, and a sign test takes the place of Student's.
struct PairedTest {
  /// `sense` is 1 if more is better, -1 if less is, and 0 for values that rank nothing.
  PairedTest(std::span<const double> first, std::span<const double> second, double sense);

  [[nodiscard]] double p_value() const;
  [[nodiscard]] bool favours_first() const { return by_signs ? wins > losses : gain > 0; }

  Statistics difference;  ///< The first less the second, over the runs in which both have a value.
  bool by_signs = false;
  int wins = 0;  ///< Of the first. Ties count for neither.
  int losses = 0;
  double gain;
};

/// Holm's correction for the number of tests. A NaN is no test.
std::vector<double> holm_corrected(std::vector<double> p_values);

/// With linear interpolation between the values that aren't NaN.
double quantile(std::span<const double> values, double probability);

}  // namespace spikevote
