#pragma once

#include <cmath>
#include <cstdint>
#include <random>

#include "numerics/doubles.hpp"

namespace spikevote::search {

/// The standard fixes the bits of its engines, but not those of its distributions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  /// On [0, 1).
  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  std::size_t below(std::size_t count) { return engine_() % count; }

  template <class Items>
  const auto& one_of(const Items& items) {
    return items[below(items.size())];
  }

  /// By Marsaglia's polar method.
  double normal() {
    for (;;) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double square = x * x + y * y;
      if (square > 0 && square < 1)
        return x * std::sqrt(-2 * numerics::double_log(square) / square);
    }
  }

 private:
  std::mt19937_64 engine_;
};

/// Reflects a number into [0, 1], as between two mirrors.
inline double mirrored(double x) { return std::abs(x - 2 * std::round(x / 2)); }

}  // namespace spikevote::search
