#pragma once

// Division without the IEEE slow path. On the host both forms are plain division.

#include <cuda_runtime.h>

namespace spikevote {

/// a / b within 2 ulp (2.4e-7 relative), by the approximate reciprocal.
///
/// That holds for 2^-126 <= |b| <= 2^126. A larger divisor acts as infinity, giving 0 (NaN if a is
/// infinite). Subnormal inputs and results count as zero, so a subnormal divisor gives infinity
/// (NaN if a is zero). Zeros, infinities and NaN otherwise behave as with `/`.
__host__ __device__ inline float fast_divide(float a, float b) {
#ifdef __CUDA_ARCH__
  float quotient = 0;
  asm("div.approx.ftz.f32 %0, %1, %2;" : "=f"(quotient) : "f"(a), "f"(b));
  return quotient;
#else
  return a / b;
#endif
}

/// a / b within 1e-15 relative. One cubic step refines the approximate reciprocal from 1e-6.
///
/// That holds for 2^-1022 <= |b| <= 2^1021. A divisor above 2^1022 gives 0. A zero, subnormal or
/// infinite divisor gives NaN or infinity. Any dividend behaves as with `/`.
__host__ __device__ inline double fast_divide(double a, double b) {
#ifdef __CUDA_ARCH__
  double reciprocal = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(b));
  const double error = fma(-b, reciprocal, 1.0);
  return a * fma(fma(error, error, error), reciprocal, reciprocal);
#else
  return a / b;
#endif
}

}  // namespace spikevote
