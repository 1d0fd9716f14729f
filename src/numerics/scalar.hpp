#pragma once

// The operations that models are computed with, for one number. Each gives the same bits on every
// machine, but for the sign of a zero. kernels/model/cpu_lanes.hpp has them for SIMD vectors.
//
// This folder is freestanding, because generated code includes it and NVRTC has no standard
// library.

#ifdef __CUDACC_RTC__
#define SPIKEVOTE_MATH __device__ __forceinline__
#define SPIKEVOTE_RARE __device__ __noinline__ inline
#else
#define SPIKEVOTE_MATH [[gnu::always_inline]] inline
#define SPIKEVOTE_RARE [[gnu::noinline]] inline
#endif

namespace spikevote::numerics {

using Word = unsigned;
using Wide = unsigned long long;

#ifdef __CUDACC_RTC__

SPIKEVOTE_MATH float mul_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
SPIKEVOTE_MATH float square_root(float x) { return __fsqrt_rn(x); }
SPIKEVOTE_MATH float magnitude(float x) { return fabsf(x); }
SPIKEVOTE_MATH float least_number(float a, float b) { return fminf(a, b); }
SPIKEVOTE_MATH float round_down(float x) { return floorf(x); }
SPIKEVOTE_MATH double round_down(double x) { return floor(x); }
SPIKEVOTE_MATH float nearest(float x) { return rintf(x); }
SPIKEVOTE_MATH Word to_bits(float x) { return __float_as_uint(x); }
SPIKEVOTE_MATH float from_bits(Word bits) { return __uint_as_float(bits); }
SPIKEVOTE_MATH double double_from_bits(Wide bits) { return __longlong_as_double(bits); }
SPIKEVOTE_MATH Word high_product(Word a, Word b) { return __umulhi(a, b); }

#else

SPIKEVOTE_MATH float mul_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
SPIKEVOTE_MATH float square_root(float x) { return __builtin_sqrtf(x); }
SPIKEVOTE_MATH float magnitude(float x) { return __builtin_fabsf(x); }
SPIKEVOTE_MATH float least_number(float a, float b) { return __builtin_fminf(a, b); }
SPIKEVOTE_MATH float round_down(float x) { return __builtin_floorf(x); }
SPIKEVOTE_MATH double round_down(double x) { return __builtin_floor(x); }
SPIKEVOTE_MATH float nearest(float x) { return __builtin_rintf(x); }
/// GCC 8 to 10, which clusters still have, lack __builtin_bit_cast.
template <class To, class From>
SPIKEVOTE_MATH To bit_cast(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}
SPIKEVOTE_MATH Word to_bits(float x) { return bit_cast<Word>(x); }
SPIKEVOTE_MATH float from_bits(Word bits) { return bit_cast<float>(bits); }
SPIKEVOTE_MATH double double_from_bits(Wide bits) { return bit_cast<double>(bits); }
SPIKEVOTE_MATH Word high_product(Word a, Word b) { return static_cast<Word>(Wide{a} * b >> 32U); }

#endif

SPIKEVOTE_MATH float select(bool mask, float yes, float no) { return mask ? yes : no; }
SPIKEVOTE_MATH bool any(bool mask) { return mask; }
SPIKEVOTE_MATH bool both(bool a, bool b) { return a && b; }
SPIKEVOTE_MATH bool either(bool a, bool b) { return a || b; }
SPIKEVOTE_MATH float infinity() { return from_bits(0x7f800000U); }
SPIKEVOTE_MATH float not_a_number() { return from_bits(0x7fc00000U); }

/// Between whole numbers and words, which are read as signed.
SPIKEVOTE_MATH float to_float(Word word) { return static_cast<float>(static_cast<int>(word)); }
SPIKEVOTE_MATH Word to_word(float whole) { return static_cast<Word>(static_cast<int>(whole)); }

/// `usual`, but rare(a, b) in the lanes of `mask`.
template <float (*Rare)(float, float)>
SPIKEVOTE_MATH float unless(bool mask, float usual, float a, float b) {
  return mask ? Rare(a, b) : usual;
}

/// NaN if either is. With `Sure`, `b` is known to be a number.
template <bool Sure = false>
SPIKEVOTE_MATH float lesser(float a, float b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("min.ftz.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return b < a || (!Sure && b != b) ? b : a;  // NOLINT(misc-redundant-expression): NaN
#endif
}

template <bool Sure = false>
SPIKEVOTE_MATH float greater(float a, float b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("max.ftz.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return b > a || (!Sure && b != b) ? b : a;  // NOLINT(misc-redundant-expression): NaN
#endif
}

}  // namespace spikevote::numerics
