#pragma once

#include "kernels/trial/row_sum.cuh"
#include "kernels/trial/spike_lists.cuh"

namespace spikevote::gpu {

/// One store. The assembler would split a plain one into four, which clash in the banks.
template <class Space>
__device__ void store_near(float* to, float4 values) {
  if constexpr (Space::one_cell_a_thread) {
    asm volatile("st.volatile.shared.v4.f32 [%0], {%1, %2, %3, %4};"
                 :
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "f"(values.x),
                   "f"(values.y), "f"(values.z), "f"(values.w)
                 : "memory");
  } else {
    *reinterpret_cast<float4*>(to) = values;
  }
}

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
  const int warp = warp_index();
  const int team = Space::on_chip ? 0 : warp / chunk_steps;
  if (team >= teams) return;
  const int member = warp - team * chunk_steps;

  const int end = Space::on_chip ? 2 * half : warp_uniform(stride);
  for (int first = 2 * half * team; first < end; first += 2 * half * teams) {
    // Threads past the row's end read its start, and drop the result.
    const int cell = first + 4 * lane_index();
    const float* column = weights() + (cell < stride ? cell : 0);
    float* low = drive.of(cell);
    float* high = drive.of(cell + half);
#pragma unroll 1
    for (int ahead = member; ahead < step_count; ahead += team_warps) {
      const Octet sum = sum_rows<Space::on_chip ? 4 : 3>(lists[first_step + ahead], [&](int input) {
        return Octet::load(column + input * stride, half);
      });
      if (cell < stride) store_near<Space>(low + ahead * warp_threads, sum.low());
      if (cell + half < stride) store_near<Space>(high + ahead * warp_threads, sum.high());
    }
  }
}

template <class Space>
__device__ void sum_drive(int first_step, int step_count) {
  with_inputs_at_step<Space>(
      [&](auto lists) { sum_drive<Space>(lists, first_step, warp_uniform(step_count)); });
}

}  // namespace spikevote::gpu
