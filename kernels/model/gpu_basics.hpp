#pragma once

// What every team on a GPU needs. cpu_vectors.hpp is its counterpart.

#include "kernels/model/launch.hpp"

#define SPIKEVOTE_PRAGMA(text) _Pragma(#text)
#define SPIKEVOTE_UNROLL_BY(count) SPIKEVOTE_PRAGMA(unroll count)
#define SPIKEVOTE_UNROLL SPIKEVOTE_UNROLL_BY(4)
#define SPIKEVOTE_AS_WRITTEN SPIKEVOTE_UNROLL_BY(1)

namespace spikevote::numerics {

constexpr int blocks = SPIKEVOTE_BLOCKS;  ///< Of the team.

using Real = float;  ///< A network's own number.
using Value = float;
using Bits = Word;

constexpr Word whole_warp = 0xffffffffU;

/// Tells the compiler that a pointer isn't into shared memory.
template <class T>
SPIKEVOTE_MATH T* in_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// Keeps the compiler from working a value into each of its uses.
SPIKEVOTE_MATH Word opaque(Word value) {
  asm("" : "+r"(value));
  return value;
}

/// A value in memory that no launch changes.
SPIKEVOTE_MATH Wide fixed_at(const Wide& place) {
  Wide value;
  asm("ld.global.nc.u64 %0, [%1];" : "=l"(value) : "l"(&place));
  return value;
}

SPIKEVOTE_MATH int bits_set(Word bits) { return __popc(bits); }
SPIKEVOTE_MATH int lowest_bit(Word bits) { return __ffs(static_cast<int>(bits)) - 1; }

template <class T>
SPIKEVOTE_MATH T add_to(T* sum, T value) {
  return atomicAdd(sum, value);
}

SPIKEVOTE_MATH int add_in_team(int* sum, int value) { return add_to(sum, value); }

// A thread has one lane.
template <class Function, class... A>
SPIKEVOTE_MATH float lane_by_lane(Function function, A... arguments) {
  return function(arguments...);
}
SPIKEVOTE_MATH float least_lane(float value) { return value; }

// NOLINTBEGIN(readability-non-const-parameter, bugprone-infinite-loop): the assembly writes to both
/// A barrier for all the blocks of a team. They are launched as a cluster, or else cooperatively,
/// so all are running or the launch has failed.
SPIKEVOTE_MATH void meet_blocks([[maybe_unused]] const generated::Launch& launch, Word* counter,
                                Word goal) {
#if __CUDA_ARCH__ >= 900
  if (launch.in_cluster) {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
    return;
  }
#endif
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(counter) : "memory");
    for (Word seen = goal - 1; static_cast<int>(seen - goal) < 0;)
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  }
  __syncthreads();
}

// NOLINTEND(readability-non-const-parameter, bugprone-infinite-loop)

/// The launch that has a kernel's team of this number.
SPIKEVOTE_MATH generated::Launch& launch_of(generated::Launch* launches, int count, int team) {
  for (int half = count / 2; half > 0; count -= half, half = count / 2) {
    if (launches[half].first_team <= team) launches += half;
  }
  return *launches;
}

}  // namespace spikevote::numerics
