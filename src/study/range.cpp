#include "study/range.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "support/error.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

double rounded(long double value) {
  const std::string text = fmt::format("{:.11e}", value);
  double result = 0;
  std::from_chars(text.data(), text.data() + text.size(), result);
  return result;
}

void require(bool holds, const std::string& rule) {
  if (!holds) throw InputError("a range " + rule);
}

}  // namespace

std::vector<double> expand(const SweepRange& range) {
  const auto& [from, to, count, step, logarithmic] = range;
  require(std::isfinite(from) && std::isfinite(to) && std::isfinite(step.value_or(0)),
          "must be finite");
  require(count.has_value() != step.has_value(), "needs either count or step");
  require(!logarithmic || (from != 0 && to != 0 && (from < 0) == (to < 0)),
          "on a log scale can't reach or cross zero");
  require(!logarithmic || step.value_or(2) > 0,
          "on a log scale needs a positive factor as its step");

  // Extended precision leaves the 12 digits the same whichever library takes the logarithms.
  using Wide = long double;
  const Wide span = logarithmic ? std::log(Wide{to} / from) : Wide{to} - from;
  Wide stride = 0;
  Wide values = 0;
  if (step) {
    stride = logarithmic ? std::log(Wide{*step}) : Wide{*step};
    require(stride != 0, "with this step would never end");
    require(span / stride >= 0, "with this step leads away from its end, so it would be empty");
    values = std::floor(span / stride + 1e-9L) + 1;
  } else {
    values = static_cast<Wide>(count.value_or(0));
    require(values >= 1, "with a count below 1 would be empty");
    require(values > 1 || from == to, "with a count of 1 can't span two different ends");
    stride = values > 1 ? span / (values - 1) : 0;
  }
  require(values <= limits::points,
          fmt::format("can have at most {} values, the limit on sweep points", limits::points));

  std::vector<double> all;
  for (std::size_t k = 0; k < static_cast<std::size_t>(values); ++k) {
    const Wide offset = stride * static_cast<Wide>(k);
    const Wide value = logarithmic ? from * std::exp(offset) : from + offset;
    const bool only_rounding = !logarithmic && std::abs(value) < 1e-12L * std::abs(offset);
    all.push_back(only_rounding ? 0 : rounded(value));
  }
  return all;
}

}  // namespace spikevote
