#pragma once

// SPIKEVOTE_INLINE marks an equation that the host and the device both compile. Forced inlining
// also lets one template serve every SIMD target: its body takes on the caller's instruction set.
#ifdef __CUDACC__
#define SPIKEVOTE_INLINE __host__ __device__ __forceinline__
#else
#define SPIKEVOTE_INLINE [[gnu::always_inline]] inline
#endif

namespace spikevote {

template <class Integer>
SPIKEVOTE_INLINE constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
SPIKEVOTE_INLINE constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace spikevote
