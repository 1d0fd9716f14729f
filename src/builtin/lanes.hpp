#pragma once

// Per-cell equations are branch-free templates over a lane type V, which holds one cell (float on
// the GPU) or several (cpu/lanes-inl.hpp). They use arithmetic, comparisons and the operations
// below, each of which gives the same bits on every machine.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "support/portable.hpp"

namespace spikevote {

SPIKEVOTE_INLINE float mul_add(float a, float b, float c) { return std::fma(a, b, c); }
SPIKEVOTE_INLINE float select(bool mask, float yes, float no) { return mask ? yes : no; }
SPIKEVOTE_INLINE float magnitude(float x) { return std::fabs(x); }
SPIKEVOTE_INLINE float round_down(float x) { return std::floor(x); }

// The reference back end runs a learning rule in double.
SPIKEVOTE_INLINE double mul_add(double a, double b, double c) { return a * b + c; }
SPIKEVOTE_INLINE double select(bool mask, double yes, double no) { return mask ? yes : no; }

// NaN gives the bound. The device's one-instruction forms match the host's comparisons as long as
// a lower bound of zero is +0 and an upper bound of zero is -0.
SPIKEVOTE_INLINE float at_least(float x, float bound) {
#ifdef __CUDA_ARCH__
  return fmaxf(x, bound);
#else
  return x > bound ? x : bound;
#endif
}

SPIKEVOTE_INLINE float at_most(float x, float bound) {
#ifdef __CUDA_ARCH__
  return fminf(x, bound);
#else
  return x < bound ? x : bound;
#endif
}

SPIKEVOTE_INLINE std::uint32_t to_bits(float x) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  return bits;
}

SPIKEVOTE_INLINE float from_bits(std::uint32_t bits) {
  float x = 0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

/// The word read as a signed integer, rounded to the nearest float.
SPIKEVOTE_INLINE float signed_value(std::uint32_t bits) {
  return static_cast<float>(static_cast<std::int32_t>(bits));
}

/// Moves the word's low bits to where a float keeps its exponent.
SPIKEVOTE_INLINE std::uint32_t to_exponent(std::uint32_t bits) { return bits << 23U; }

template <class V>
SPIKEVOTE_INLINE V clamped(V x, float low, float high) {
  return at_most(at_least(x, V(low)), V(high));
}

/// a b + c, clamped to [0, 1]. NaN gives 0.
template <class V>
SPIKEVOTE_INLINE V saturated_mul_add(V a, V b, V c) {
#ifdef __CUDA_ARCH__
  asm("fma.rn.ftz.sat.f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));
  return a;
#else
  return clamped(mul_add(a, b, c), 0, 1);
#endif
}

}  // namespace spikevote
