#pragma once

#include <cuda_fp16.h>

#include "kernels/trial/layout.hpp"

namespace spikevote::gpu {

/// Tells the cache that the values won't be needed soon. It is __stcs, which Clang lacks.
__device__ inline void store_streaming(void* to, float4 values) {
  asm("st.global.cs.v4.f32 [%0], {%1,%2,%3,%4};"
      :
      : "l"(to), "f"(values.x), "f"(values.y), "f"(values.z), "f"(values.w)
      : "memory");
}

/// A thread's eight values of a row: four cells in each half of a tile. Then each load or store of
/// eight neighbouring threads is one whole cache line.
struct Octet {
  static constexpr int size = 8;
  static constexpr int half_tile = tile_cells / 2;

  /// The first cell of the row's octet number `index`.
  __device__ static int first_cell(unsigned index) {
    return index / 8 * tile_cells + index % 8 * 4;
  }
  /// From an octet's first cell to its cell k.
  __device__ static constexpr int offset(int k) { return k / 4 * half_tile + k % 4; }
  /// Where a cell is in a row of activity, which keeps each octet's values together.
  __device__ static int packed(unsigned cell) {
    return cell / tile_cells * tile_cells + cell % half_tile / 4 * size + cell / half_tile % 2 * 4 +
           cell % 4;
  }

  __device__ static Octet load(const float* first) {
    const float4 low = *reinterpret_cast<const float4*>(first);
    const float4 high = *reinterpret_cast<const float4*>(first + half_tile);
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  }
  __device__ void store(float* first) const {
    store_streaming(first, low());
    store_streaming(first + half_tile, high());
  }
  [[nodiscard]] __device__ float4 low() const { return {at[0], at[1], at[2], at[3]}; }
  [[nodiscard]] __device__ float4 high() const { return {at[4], at[5], at[6], at[7]}; }

  /// From eight values in half precision.
  __device__ static Octet from(uint4 halves) {
    const unsigned pairs[] = {halves.x, halves.y, halves.z, halves.w};
    Octet values{};
#pragma unroll
    for (int k = 0; k < size / 2; ++k) {
      __half2 pair;
      memcpy(static_cast<void*>(&pair), &pairs[k], sizeof pair);
      values.at[2 * k] = __low2float(pair);
      values.at[2 * k + 1] = __high2float(pair);
    }
    return values;
  }
  __device__ static Octet from(const Octet& values) { return values; }

  float at[size];
};

}  // namespace spikevote::gpu
