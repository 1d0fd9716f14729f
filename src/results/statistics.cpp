#include "results/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <vector>

namespace spikevote {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

std::vector<double> present(std::span<const double> values) {
  std::vector<double> kept;
  std::ranges::remove_copy_if(values, std::back_inserter(kept),
                              [](double x) { return std::isnan(x); });
  return kept;
}

std::vector<double> differences(std::span<const double> first, std::span<const double> second) {
  std::vector<double> all(first.size());
  std::ranges::transform(first, second, all.begin(), std::minus());
  return all;
}

}  // namespace

Statistics::Statistics(std::span<const double> values) {
  const std::vector<double> kept = present(values);
  count = static_cast<int>(kept.size());
  double sum = 0;
  for (const double value : kept) sum += value;
  if (count > 0) mean = sum / count;
  double squares = 0;
  for (const double value : kept) squares += (value - mean) * (value - mean);
  if (count > 1) sd = std::sqrt(squares / (count - 1));
}

double Statistics::margin() const {
  if (count < 2) return missing;
  return boost::math::quantile(boost::math::students_t(count - 1), 0.975) * sd / std::sqrt(count);
}

double Statistics::p_value() const {
  const double t = std::abs(effect_size()) * std::sqrt(count);
  if (!std::isfinite(t)) return std::isnan(t) ? missing : 0;
  return 2 * boost::math::cdf(boost::math::students_t(count - 1), -t);
}

PairedTest::PairedTest(std::span<const double> first, std::span<const double> second, double sense)
    : difference(differences(first, second)), gain(sense * difference.mean) {
  const auto merit = [&](double score) { return std::isnan(score) ? -HUGE_VAL : sense * score; };
  for (std::size_t run = 0; run < first.size(); ++run) {
    wins += merit(first[run]) > merit(second[run]) ? 1 : 0;
    losses += merit(first[run]) < merit(second[run]) ? 1 : 0;
  }
  by_signs = sense != 0 && difference.count < std::ssize(first);
}

double PairedTest::p_value() const {
  if (!by_signs) return difference.p_value();
  if (wins + losses == 0) return missing;
  return std::min(
      2 * boost::math::cdf(boost::math::binomial(wins + losses), std::min(wins, losses)), 1.0);
}

std::vector<double> holm_corrected(std::vector<double> p_values) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t k = 0; k < p_values.size(); ++k) {
    if (!std::isnan(p_values[k])) ranked.emplace_back(p_values[k], k);
  }
  std::ranges::sort(ranked);
  double highest = 0;
  for (auto left = static_cast<double>(ranked.size()); const auto& [p, k] : ranked)
    p_values[k] = highest = std::clamp(left-- * p, highest, 1.0);
  return p_values;
}

double quantile(std::span<const double> values, double probability) {
  std::vector<double> kept = present(values);
  if (kept.empty()) return missing;
  std::ranges::sort(kept);
  const double place = probability * static_cast<double>(kept.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(kept[below], kept[std::min(below + 1, kept.size() - 1)],
                   place - std::floor(place));
}

}  // namespace spikevote
