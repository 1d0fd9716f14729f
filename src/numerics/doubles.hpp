#pragma once

// The C library's exp and log differ between machines in their last bit, so these are our own.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/elementary.hpp"

namespace spikevote::numerics {

inline double double_exp(double x) {
  if (!(std::abs(x) < 700)) return exp(static_cast<float>(std::clamp(x, -700.0, 700.0)));
  const double twos = std::nearbyint(x / std::numbers::ln2);
  const double rest = x - twos * std::numbers::ln2;
  double sum = 1;
  for (int k = 14; k > 0; --k) sum = 1 + sum * rest / k;
  return std::ldexp(sum, static_cast<int>(twos));
}

/// For a positive, finite x. log(m) is 2 atanh((m - 1) / (m + 1)).
inline double double_log(double x) {
  int twos = 0;
  std::frexp(x / std::numbers::sqrt2, &twos);
  const double digits = std::ldexp(x, -twos);
  const double s = (digits - 1) / (digits + 1);
  double sum = 0;
  for (int odd = 23; odd > 0; odd -= 2) sum = sum * (s * s) + 1.0 / odd;
  return 2 * s * sum + twos * std::numbers::ln2;
}

}  // namespace spikevote::numerics
