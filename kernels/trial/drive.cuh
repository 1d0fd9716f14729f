#pragma once

#include "kernels/trial/row_sum.cuh"
#include "kernels/trial/spike_lists.cuh"

namespace spikevote::gpu {

/// The drive, sum_j W_ij X_j(t), for some steps ahead. A warp takes 256 cells at one step, and adds
/// a row of weights for each input spike. A thread has four cells in each half, so that every load
/// of the warp is contiguous.
template <class Space, class Lists>
__device__ __forceinline__ void sum_drive(Lists lists, int first_step, int step_count) {
  constexpr int half = 4 * warp_threads;
  static_assert(half <= weight_overrun);
  const int stride = layout().stride;
  const Tiles<float> drive = Space::drive(first_step);

  // With more warps than steps in a chunk, teams of that many share the row out.
  const int team_warps = min(block_warps(), chunk_steps);
  const int teams = Space::on_chip ? 1 : block_warps() / team_warps;
  const int team = Space::on_chip ? 0 : warp_index() / chunk_steps;
  if (team >= teams) return;
  const int member = warp_index() - team * chunk_steps;

  for (int cell = 2 * half * team + 4 * lane_index(); cell < stride; cell += 2 * half * teams) {
    const auto* column = reinterpret_cast<const char*>(weights() + cell);
    const auto row_bytes = static_cast<unsigned>(stride * sizeof(float));
    float* low = drive.of(cell);
    float* high = drive.of(cell + half);
#pragma unroll 1
    for (int ahead = member; ahead < step_count; ahead += team_warps) {
      const Octet sum =
          sum_rows<Space::on_chip ? 4 : 3>(lists[first_step + ahead], [&](unsigned input) {
            return Octet::load(
                reinterpret_cast<const float*>(column + std::size_t{input} * row_bytes), half);
          });
      *reinterpret_cast<float4*>(low + ahead * warp_threads) = sum.low();
      if (cell + half < stride)
        *reinterpret_cast<float4*>(high + ahead * warp_threads) = sum.high();
    }
  }
}

template <class Space>
__device__ __noinline__ void sum_drive(int first_step, int step_count) {
  with_inputs_at_step<Space>([&](auto lists) { sum_drive<Space>(lists, first_step, step_count); });
}

}  // namespace spikevote::gpu
