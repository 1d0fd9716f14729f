#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "thread.cuh"

namespace spikevote {

inline constexpr int warp_threads = 32;
inline constexpr unsigned whole_warp = 0xffffffffU;

/// Reduces one value from each thread of a warp, by shuffles. All 32 threads must call it, and all
/// get the result.
template <class T, class Operator>
__device__ T warp_reduce(T value, Operator op) {
  namespace cg = cooperative_groups;
  return cg::reduce(cg::tiled_partition<warp_threads>(cg::this_thread_block()), value, op);
}

/// Reduces one row of a matrix with a tile of 1 to 32 threads. All of them must call it with the
/// same row, and all get the result. Other tiles of the warp may take other rows, or none.
template <class Tile, class Iterator, class Accumulator, class Operator>
__device__ Accumulator tile_reduce(const Tile& tile, Iterator row, std::int64_t length,
                                   Accumulator identity, Operator op) {
  const Share share{tile.thread_rank(), Tile::num_threads()};
  return cooperative_groups::reduce(tile, thread_reduce(row, length, identity, op, share), op);
}

/// Reduces one value from each thread of a one-dimensional block of 32, 64, 96 ... 1,024 threads.
/// All must call it, and all get the result. `partials` is shared memory for one value a warp. The
/// call acts as a barrier, and `partials` may be reused at once.
template <class T, class Operator>
__device__ T block_reduce(T value, T identity, Operator op, T* partials) {
  const unsigned lane = threadIdx.x % warp_threads;
  value = warp_reduce(value, op);
  if (lane == 0) partials[threadIdx.x / warp_threads] = value;
  __syncthreads();
  value = lane < blockDim.x / warp_threads ? partials[lane] : identity;
  __syncthreads();
  return warp_reduce(value, op);
}

/// Reduces term(0) ... term(count - 1) with a whole block, under the same conditions.
template <class Term, class T, class Operator>
__device__ T block_reduce(int count, Term term, T identity, Operator op, T* partials) {
  T value = identity;
#pragma unroll 1
  for (auto i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
    value = op(value, term(i));
  }
  return block_reduce(value, identity, op, partials);
}

}  // namespace spikevote
