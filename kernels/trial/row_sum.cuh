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

  /// Eight half-precision values.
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

/// A spike list, as the team of threads that sums over it sees it. If `Ragged`, a warp may have
/// several teams. They all go through as many entries as the longest of their lists has, and a team
/// that has run out adds its last row again, times zero.
template <class Entry, bool Ragged>
class TeamList {
 public:
  __device__ TeamList(const Entry* list, int length) : list_(list), length_(length) {}

  /// The sum of the rows load(entry), with up to `InFlight` loads at a time. The whole warp must
  /// call it.
  template <int InFlight, class Load>
  [[nodiscard]] __device__ Octet sum_rows(Load load) const {
    const int length =
        Ragged ? warp_uniform(warp_reduce(length_, cooperative_groups::greater<int>())) : length_;
    Octet sum{};
    int done = 0;
#pragma unroll 1
    for (; length - done > InFlight; done += InFlight) add<InFlight>(sum, done, load);
    add_between<0, InFlight>(sum, done, length - done, load);
    return sum;
  }

 private:
  /// Adds `count` rows, which is from `Least` to `Most`.
  template <int Least, int Most, class Load>
  __device__ void add_between(Octet& sum, int first, int count, Load load) const {
    constexpr int middle = (Least + Most) / 2;
    if constexpr (Least < Most) {
      count <= middle ? add_between<Least, middle>(sum, first, count, load)
                      : add_between<middle + 1, Most>(sum, first, count, load);
    } else if constexpr (Most > 0) {
      add<Most>(sum, first, load);
    }
  }

  /// Adds `Count` rows in order, with all their loads in flight together.
  template <int Count, class Load>
  __device__ void add(Octet& sum, int first, Load load) const {
    decltype(load(0)) rows[Count];
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      rows[k] = load(list_[Ragged ? min(first + k + 1, length_) : first + k + 1]);
    }
    // The assembler would save registers by waiting for one row before it loads the next.
    if (Count > 1) keep_order();
#pragma unroll
    for (int k = 0; k < Count; ++k) {
      const Octet row = Octet::from(rows[k]);
      const float share = Ragged && first + k >= length_ ? 0 : 1;
#pragma unroll
      for (int i = 0; i < Octet::size; ++i) sum.at[i] = mul_add(row.at[i], share, sum.at[i]);
    }
  }

  const Entry* list_;
  int length_;
};

}  // namespace spikevote::gpu
