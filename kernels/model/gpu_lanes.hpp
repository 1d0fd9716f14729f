#pragma once

// How generated code runs on a GPU: a block of threads to a network, and a thread to a member.
// cpu_lanes.hpp has the same names.

#include "kernels/model/launch.hpp"

#define SPIKEVOTE_PRAGMA(text) _Pragma(#text)
#define SPIKEVOTE_UNROLL_BY(count) SPIKEVOTE_PRAGMA(unroll count)
#define SPIKEVOTE_UNROLL SPIKEVOTE_UNROLL_BY(4)
#define SPIKEVOTE_AS_WRITTEN SPIKEVOTE_UNROLL_BY(1)

namespace spikevote::numerics {

using Lanes = int;  ///< The members that one thread takes at once.
using Value = float;
using Bits = Word;
constexpr int threads = SPIKEVOTE_THREADS;  ///< A power of 2.
constexpr int warp_width = 32;
constexpr int warps = threads / warp_width;
constexpr int lanes_stride = threads;
constexpr Word whole_warp = 0xffffffffU;

extern __shared__ __align__(16) float shared_floats[];

/// Hopper's compiler works this address out again at almost every use, in case blocks form a
/// cluster. Ours don't, so it is a constant, which start() checks.
SPIKEVOTE_MATH float* shared_memory() {
#if __CUDA_ARCH__ == 900 && SPIKEVOTE_NATIVE
  return static_cast<float*>(__cvta_shared_to_generic(1024));
#else
  return shared_floats;
#endif
}
SPIKEVOTE_MATH void start() {
  if (__cvta_generic_to_shared(shared_floats) != __cvta_generic_to_shared(shared_memory()))
    __trap();
}

SPIKEVOTE_MATH int thread() {
  const Word index = threadIdx.x;
  __builtin_assume(index < threads);
  return static_cast<int>(index);
}
SPIKEVOTE_MATH int lane() { return thread() & (warp_width - 1); }
/// The shuffle tells the compiler that a warp agrees on it.
SPIKEVOTE_MATH int warp() { return __shfl_sync(whole_warp, thread() / warp_width, 0); }
SPIKEVOTE_MATH void barrier() { __syncthreads(); }
SPIKEVOTE_MATH void warp_barrier() { __syncwarp(); }

/// Tells the compiler that a pointer isn't into shared memory.
template <class T>
SPIKEVOTE_MATH T* in_memory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// A value in memory that no launch changes.
SPIKEVOTE_MATH Wide fixed_at(const Wide& place) {
  Wide value;
  asm("ld.global.nc.u64 %0, [%1];" : "=l"(value) : "l"(&place));
  return value;
}

/// Starts a row on its way to the L2 cache, on cards that have one instruction for that.
SPIKEVOTE_MATH void prefetch([[maybe_unused]] const float* row, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
  if (__isGlobal(row))
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(row), "r"(4 * count));
#endif
}

SPIKEVOTE_MATH Lanes first_lanes() { return thread(); }
/// The first of this thread's `each` members, of a warp's from `first` on.
SPIKEVOTE_MATH Lanes lanes_from(int first, int each = 1) { return first + lane() * each; }

/// The thread `First` takes index 0.
template <int Count, int First = 0, class Action>
SPIKEVOTE_MATH void for_each_index(Action action) {
  constexpr int whole = Count / threads * threads;
  const int own = (thread() - First) & (threads - 1);
#pragma unroll whole> 16 * threads ? 8 : 4
  for (int first = 0; first < whole; first += threads) action(first + own);
  if (own < Count % threads) action(whole + own);
}
/// Whole warps take part, since arrays have room for that.
template <int Cells, int First, class Action>
SPIKEVOTE_MATH void for_each_cell(Action action) {
  for_each_index<(Cells + warp_width - 1) / warp_width * warp_width, First>(action);
}

template <int Depth, class Index, class Load>
SPIKEVOTE_MATH void load_ahead(Index k, Index end, Load load) {
  if (k >= end) return;
  auto finish = load(k);
  if constexpr (Depth > 1) load_ahead<Depth - 1>(k + threads, end, load);
  finish();
}
/// load(k) reads a synapse, and returns what then changes and stores it. A thread reads `Depth` of
/// them before it stores one, so it waits for the memory only once.
template <int Depth, class Index, class Load>
SPIKEVOTE_MATH void for_each_loaded(Index end, Load load) {
  SPIKEVOTE_AS_WRITTEN
  for (Index k = thread(); k < end; k += Depth * threads) load_ahead<Depth>(k, end, load);
}

/// A bit for each of a warp's members. All its threads must call these.
SPIKEVOTE_MATH Word ballot(bool mask) { return __ballot_sync(whole_warp, static_cast<int>(mask)); }
SPIKEVOTE_MATH int bits_set(Word bits) { return __popc(bits); }
SPIKEVOTE_MATH int lowest_bit(Word bits) { return __ffs(static_cast<int>(bits)) - 1; }

/// Writes the members whose bits are set, from `first` on, into a list.
SPIKEVOTE_MATH void append_members(int* list, int first, Word bits) {
  if ((bits >> lane() & 1U) != 0) list[bits_set(bits & ((1U << lane()) - 1))] = first + lane();
}

SPIKEVOTE_MATH void mark(int* words, Lanes i, bool mask) {
  const Word bits = ballot(mask);
  if (lane() == 0) words[i >> 5] = static_cast<int>(bits);
}

/// Turns marks into a list. One warp does it, chosen by `turn`.
SPIKEVOTE_MATH void list_marked(int* list, const int* words, int count, int turn) {
  if (thread() / warp_width != turn % warps) return;
  int length = 0;
  for (int first = 0; first < count; first += warp_width) {
    const Word own = first + lane() < count ? words[first + lane()] : 0;
    for (Word busy = ballot(own != 0); busy != 0; busy &= busy - 1) {
      const Word bits = __shfl_sync(whole_warp, own, lowest_bit(busy));
      append_members(list + generated::first_event + length, 32 * (first + lowest_bit(busy)), bits);
      length += bits_set(bits);
    }
  }
  if (lane() == 0) list[0] = length;
}

/// Folds term(0) ... term(count - 1) in the language's order. Each thread of the warp gets the
/// result.
template <class Fold, class Term>
SPIKEVOTE_MATH float fold(int count, Term term) {
  float partial = Fold::identity();
#pragma unroll 8
  for (int first = 0; first < count; first += warp_width) {
    if (first + lane() < count) partial = Fold::pair(partial, term(first + lane()));
  }
#pragma unroll
  for (int half = 16; half > 0; half /= 2)
    partial = Fold::pair(partial, __shfl_xor_sync(whole_warp, partial, half));
  return partial;
}

/// Consecutive values, which one instruction moves if their address is a multiple of their size.
template <class T, int Count>
struct alignas(sizeof(T) * Count) Several {
  SPIKEVOTE_MATH T& operator[](int k) { return items[k]; }
  SPIKEVOTE_MATH T operator[](int k) const { return items[k]; }

  T items[Count];
};

template <int Count, class T>
SPIKEVOTE_MATH Several<T, Count> several(const T* array, int first) {
  return *reinterpret_cast<const Several<T, Count>*>(array + first);
}
template <int Count, class T>
SPIKEVOTE_MATH void store(T* array, int first, Several<T, Count> values) {
  *reinterpret_cast<Several<T, Count>*>(array + first) = values;
}

/// Folds term(cell) over a list's cells, in order. It waits for the memory once for every four.
template <class Fold, class Term>
SPIKEVOTE_MATH float fold_events(const int* list, Term term) {
  float result = Fold::identity();
  SPIKEVOTE_AS_WRITTEN
  for (int left = list[0]; left > 0; left -= 4, list += 4) {
    const auto cells = several<4>(list, generated::first_event);
    float terms[4];
    SPIKEVOTE_UNROLL
    for (int k = 0; k < 4; ++k) terms[k] = k < left ? term(cells[k]) : Fold::identity();
    SPIKEVOTE_UNROLL
    for (const float value : terms) result = Fold::pair(result, value);
  }
  return result;
}

}  // namespace spikevote::numerics
