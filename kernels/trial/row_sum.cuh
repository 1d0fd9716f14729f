#pragma once

#include "kernels/trial/block.cuh"

namespace spikevote::gpu {

/// A thread's eight values of a row.
struct Octet {
  static constexpr int size = 8;

  __device__ static Octet from(float4 low, float4 high) {
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  }
  __device__ static Octet load(const float* values, int high_offset = 4) {
    return from(*reinterpret_cast<const float4*>(values),
                *reinterpret_cast<const float4*>(values + high_offset));
  }
  __device__ void store(float* values) const {
    *reinterpret_cast<float4*>(values) = low();
    *reinterpret_cast<float4*>(values + 4) = high();
  }
  [[nodiscard]] __device__ float4 low() const { return {at[0], at[1], at[2], at[3]}; }
  [[nodiscard]] __device__ float4 high() const { return {at[4], at[5], at[6], at[7]}; }

  __device__ void operator+=(const Octet& other) {
#pragma unroll
    for (int k = 0; k < size; ++k) at[k] += other.at[k];
  }

  /// Adds eight half-precision values.
  __device__ void operator+=(uint4 halves) {
    const unsigned pairs[] = {halves.x, halves.y, halves.z, halves.w};
#pragma unroll
    for (int k = 0; k < size / 2; ++k) {
      __half2 pair;
      memcpy(static_cast<void*>(&pair), &pairs[k], sizeof pair);
      at[2 * k] += __low2float(pair);
      at[2 * k + 1] += __high2float(pair);
    }
  }

  float at[size];
};

/// Adds `Count` rows in order, with all their loads in flight together.
template <int Count, class Entry, class Load>
__device__ void add_rows(Octet& sum, const Entry* entries, Load load) {
  decltype(load(0U)) rows[Count];
#pragma unroll
  for (int k = 0; k < Count; ++k) rows[k] = load(entries[k]);
  // The assembler would save registers by waiting for one row before it loads the next. It moves
  // nothing across this instruction, which otherwise only ticks a profiling counter.
  if (Count > 1) asm volatile("pmevent 0;" : : : "memory");
#pragma unroll
  for (const auto& row : rows) sum += row;
}

/// Adds the last rows of a list, which are `count` <= Most.
template <int Most, class Entry, class Load>
__device__ void add_last_rows(Octet& sum, const Entry* entries, int count, Load load) {
  if constexpr (Most > 0) {
    count >= Most ? add_rows<Most>(sum, entries, load)
                  : add_last_rows<Most - 1>(sum, entries, count, load);
  }
}

/// The sum of load(entry) over a spike list, with `InFlight` loads at a time. A whole warp must
/// call it, with the same list.
template <int InFlight, class Entry, class Load>
__device__ Octet sum_rows(const Entry* list, Load load) {
  Octet sum{};
  auto left = warp_uniform(static_cast<int>(*list++));
#pragma unroll 1
  for (; left >= InFlight; left -= InFlight, list += InFlight) add_rows<InFlight>(sum, list, load);
  add_last_rows<InFlight - 1>(sum, list, left, load);
  return sum;
}

}  // namespace spikevote::gpu
