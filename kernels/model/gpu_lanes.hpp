#pragma once

// How a GPU's block of threads works on a network, or on its share of one: a thread to a member.
// cpu_lanes.hpp and one_lane.hpp have the same names.

#include "kernels/model/gpu_basics.hpp"

namespace spikevote::numerics {

using Lanes = int;  ///< The members that one thread takes at once.

constexpr int threads = SPIKEVOTE_THREADS;  ///< A power of 2.
constexpr int warp_width = 32;
constexpr int warps = threads / warp_width;
constexpr int lanes_stride = threads;

extern __shared__ __align__(16) float shared_floats[];

/// Hopper's compiler works this address out again at almost every use, in case blocks form a
/// cluster. For a team of one block it is a constant, which start() checks.
SPIKEVOTE_MATH float* shared_memory() {
#if __CUDA_ARCH__ == 900 && SPIKEVOTE_NATIVE && SPIKEVOTE_BLOCKS == 1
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
/// The shuffle tells the compiler that a warp agrees on it. All its threads must call this.
SPIKEVOTE_MATH int warp() { return __shfl_sync(whole_warp, thread() / warp_width, 0); }
SPIKEVOTE_MATH void barrier() { __syncthreads(); }
SPIKEVOTE_MATH void warp_barrier() { __syncwarp(); }

/// A barrier that also tells whether any thread of the block found something.
SPIKEVOTE_MATH bool anywhere(bool truth) { return __syncthreads_or(static_cast<int>(truth)) != 0; }

/// Starts a row on its way to the L2 cache, on cards that have one instruction for that.
SPIKEVOTE_MATH void prefetch([[maybe_unused]] const float* row, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
  if (__isGlobal(row))
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(row), "r"(4 * count));
#endif
}

/// The same for one value, on any card. A team of several blocks has few networks beside it, and so
/// mostly finds its values there.
SPIKEVOTE_MATH void prefetch(const void* place) {
  if (blocks == 1 && __isGlobal(place) != 0) asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
}

SPIKEVOTE_MATH Lanes first_lanes() { return thread(); }
/// The first of this thread's `each` members, of a warp's from `first` on.
SPIKEVOTE_MATH Lanes lanes_from(int first, int each = 1) { return first + lane() * each; }

template <int Count, class Action>
SPIKEVOTE_MATH void for_each_index(Action action) {
  constexpr int whole = Count / threads * threads;
#pragma unroll whole> 16 * threads ? 8 : 4
  for (int first = 0; first < whole; first += threads) action(first + thread());
  if (thread() < Count % threads) action(whole + thread());
}

/// Calls action(cell, slot) for the cells from `start` on, where the slot counts a thread's own
/// cells. The thread `First` takes the first. Whole warps take part, since arrays have room for
/// that. Up to 16 slots are unrolled, so that they can index registers.
template <int Cells, int First, class Action>
SPIKEVOTE_MATH void for_each_cell(int start, Action action) {
  constexpr int count = (Cells + warp_width - 1) / warp_width * warp_width;
  constexpr int slots = count / threads;
  int own = (thread() - First) & (threads - 1);
  if constexpr (slots > 4) {
    // Or the compiler would keep every slot's addresses from step to step, in registers that it
    // lacks.
    asm volatile("" : "+r"(own));
    __builtin_assume(own >= 0 && own < threads);
  }
#pragma unroll slots> 16 ? 8 : 16
  for (int slot = 0; slot < slots; ++slot) action(start + slot * threads + own, slot);
  if (own < count % threads) action(start + slots * threads + own, slots);
}

/// The word that has the bit of this thread's first cell in that loop.
template <int First>
SPIKEVOTE_MATH int* own_word(int* words, int start) {
  return words + opaque(static_cast<Word>(start + ((thread() - First) & (threads - 1))) / 32);
}

/// A thread's own cells' values of a variable that is only ever 0 or 1, in one register.
struct Flags {
  Word bits;
};
SPIKEVOTE_MATH float at(Flags flags, int slot) { return (flags.bits >> slot & 1U) != 0 ? 1 : 0; }
SPIKEVOTE_MATH void store(Flags& flags, int slot, float value) {
  flags.bits = value != 0 ? flags.bits | 1U << slot : flags.bits & ~(1U << slot);
}

template <int Depth, class Index, class Load>
SPIKEVOTE_MATH void load_ahead(Index k, Index end, Load load) {
  if (k >= end) return;
  auto finish = load(k);
  if constexpr (Depth > 1) load_ahead<Depth - 1>(k + blocks * threads, end, load);
  finish();
}
/// load(k) reads a synapse, and returns what then changes and stores it. A thread reads `Depth` of
/// them before it stores one, so it waits for the memory only once.
template <int Depth, class Index, class Load>
SPIKEVOTE_MATH void for_each_loaded(Index end, int block, Load load) {
  SPIKEVOTE_AS_WRITTEN
  for (Index k = block * threads + thread(); k < end; k += Depth * blocks * threads)
    load_ahead<Depth>(k, end, load);
}

/// A bit for each of a warp's members. All its threads must call these.
SPIKEVOTE_MATH Word ballot(bool mask) { return __ballot_sync(whole_warp, static_cast<int>(mask)); }

/// For what all threads work out alike. If the compiler doesn't know that, it allows for warps that
/// part at every branch, which costs registers and instructions.
SPIKEVOTE_MATH bool alike(bool truth) { return ballot(truth) != 0; }
SPIKEVOTE_MATH int alike(int value) { return __shfl_sync(whole_warp, value, 0); }

/// Writes the members whose bits are set, from `first` on, into a list.
template <class Index>
SPIKEVOTE_MATH void append_members(Index* list, int first, Word bits) {
  if ((bits >> lane() & 1U) != 0) list[bits_set(bits & ((1U << lane()) - 1))] = first + lane();
}

SPIKEVOTE_MATH void mark(int* words, Lanes i, bool mask) {
  const Word bits = ballot(mask);
  if (lane() == 0) words[i >> 5] = static_cast<int>(bits);
}

/// The same, but each thread writes the word, so that it can read it back with no barrier.
SPIKEVOTE_MATH void store_bits(int* words, Lanes i, bool mask) {
  words[i >> 5] = static_cast<int>(ballot(mask));
}
SPIKEVOTE_MATH bool is_marked(const int* words, Lanes i) {
  return (words[i >> 5] >> (i & 31) & 1) != 0;
}

/// The sum of the values in the lanes before this one.
SPIKEVOTE_MATH int sum_before(int value) {
  int sum = value;
#pragma unroll
  for (int distance = 1; distance < warp_width; distance *= 2) {
    const int earlier = __shfl_up_sync(whole_warp, sum, distance);
    if (lane() >= distance) sum += earlier;
  }
  return sum - value;
}

/// Writes each lane's member into a list as many times as it has copies, unless the list is null.
/// Returns how many that makes.
template <class Index>
SPIKEVOTE_MATH int append_copies(Index* list, int first, float copies) {
  if (ballot(copies != 0) == 0) return 0;
  const auto count = static_cast<int>(copies);
  const int before = sum_before(count);
  for (int k = 0; k < count && list != nullptr; ++k) list[before + k] = first + lane();
  return __shfl_sync(whole_warp, before + count, warp_width - 1);
}

/// The team's threads share out a group's sparse synapses.
template <class Action>
SPIKEVOTE_MATH void for_each_synapse(int count, int block, Action action) {
  SPIKEVOTE_UNROLL
  for (int k = block * threads + thread(); k < count; k += blocks * threads) action(k);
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

/// The same over only the marked members, as if the others weren't there.
template <class Fold, class Term>
SPIKEVOTE_MATH float fold_marked(const int* words, int count, Term term) {
  float partial = Fold::identity();
  int before = 0;
  for (int first = 0; first < count; first += warp_width) {
    const Word bits = words[first >> 5];
    const int rank = (lane() - before) & (warp_width - 1);
    const float own = first + lane() < count ? term(first + lane()) : 0;
    const float dealt = __shfl_sync(whole_warp, own, static_cast<int>(__fns(bits, 0, rank + 1)));
    if (rank < bits_set(bits)) partial = Fold::pair(partial, dealt);
    before += bits_set(bits);
  }
  return fold<Fold>(warp_width, [&](int /*lane*/) { return partial; });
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
template <int Count>
SPIKEVOTE_MATH void store(float* array, int first, Several<float, Count> values) {
  *reinterpret_cast<Several<float, Count>*>(array + first) = values;
}

/// Lists the marks in up to 4,096 words from `first` on, after `length` earlier events. Each lane
/// takes a stretch of words, four at a time. Returns the new length.
template <int Count, int Room>
SPIKEVOTE_MATH int list_stretches(int* list, const int* words, int first, int length,
                                  int* overflow) {
  constexpr int each = Count > 4096 ? 32 : (Count + 127) / 128;
  first += 4 * each * lane();
  Word busy = 0;
  int found = 0;
#pragma unroll each> 16 ? 8 : 16
  for (int k = 0; k < each; ++k) {
    const auto four = first + 4 * k < Count ? several<4>(words, first + 4 * k) : Several<int, 4>{};
    int count = 0;
    SPIKEVOTE_UNROLL
    for (int j = 0; j < 4; ++j)
      count += Count % 4 == 0 || first + 4 * k + j < Count ? bits_set(four[j]) : 0;
    found += count;
    busy |= static_cast<Word>(count != 0) << k;
  }
  if (ballot(busy != 0) == 0) return length;
  int next = length + sum_before(found);
  length = __shfl_sync(whole_warp, next + found, warp_width - 1);
  for (const int end = next + found; busy != 0; busy &= busy - 1) {
    const int word = first + 4 * lowest_bit(busy);
    const auto halves = several<2>(reinterpret_cast<const Wide*>(words), word / 2);
    for (Wide low = halves[0], high = halves[1]; (low | high) != 0 && next < end; ++next) {
      const int bit = low != 0 ? __ffsll(low) - 1 : __ffsll(high) + 63;
      low != 0 ? low &= low - 1 : high &= high - 1;
      if (next < Room) list[generated::first_event + next] = 32 * word + bit;
      if (next >= Room) overflow[generated::first_event + next] = 32 * word + bit;
    }
  }
  return length;
}

/// Turns `Count` words of marks into a list. One warp does it. A list with more events than `Room`
/// goes to `overflow`.
template <int Count, int Room = 32 * Count>
SPIKEVOTE_MATH void list_marked(int* list, const int* words, int lister, int* overflow = nullptr) {
  if (thread() / warp_width != lister) return;
  if (8 * lane() < Count) prefetch(words + Count + 8 * lane());  // A ring's next row.
  int length = 0;
  if constexpr (Count <= warp_width) {
    const Word own = lane() < Count ? words[lane()] : 0;
    for (Word busy = ballot(own != 0); busy != 0; busy &= busy - 1) {
      const Word bits = __shfl_sync(whole_warp, own, lowest_bit(busy));
      append_members(list + generated::first_event + length, 32 * lowest_bit(busy), bits);
      length += bits_set(bits);
    }
  } else {
    SPIKEVOTE_AS_WRITTEN
    for (int first = 0; first < Count; first += 4096)
      length = list_stretches<Count, Room>(list, words, first, length, overflow);
  }
  if (lane() == 0) list[0] = length;
  if (Room >= 32 * Count || length <= Room) return;
  warp_barrier();
  SPIKEVOTE_AS_WRITTEN
  for (int k = lane(); k < generated::first_event + Room; k += warp_width) overflow[k] = list[k];
}

/// The same by the whole block, which waits for memory only once. The list has room for the warps'
/// counts after its events.
template <int Count, int Room>
SPIKEVOTE_MATH void list_together(int* list, const int* words, int* overflow) {
  constexpr int each = (Count + 4 * threads - 1) / (4 * threads);
  const int first = 4 * each * thread();
  Several<int, 4> own[each];
  int found = 0;
#pragma unroll
  for (int k = 0; k < each; ++k)
    own[k] = first + 4 * k < Count ? several<4>(words, first + 4 * k) : Several<int, 4>{};
#pragma unroll
  for (int k = 0; k < 4 * each; ++k)
    found += bits_set(own[k / 4][k % 4] = first + k < Count ? own[k / 4][k % 4] : 0);

  int* counts = list + generated::first_event + Room;
  const int before = sum_before(found);
  const int own_warp = warp();
  if (lane() == warp_width - 1) counts[own_warp] = before + found;
  barrier();
  if (own_warp > 0 && ballot(found != 0) == 0) return;
  const int of_warp = lane() < warps ? counts[lane()] : 0;
  const int earlier = sum_before(of_warp);
  const int length = __shfl_sync(whole_warp, earlier + of_warp, warp_width - 1);
  int* whole = length <= Room ? list : overflow;
  int* next = whole + generated::first_event + __shfl_sync(whole_warp, earlier, own_warp) + before;
  if (thread() == 0) list[0] = whole[0] = length;
#pragma unroll
  for (int k = 0; k < 4 * each; ++k) {
    for (Word bits = own[k / 4][k % 4]; bits != 0; bits &= bits - 1)
      *next++ = 32 * (first + k) + lowest_bit(bits);
  }
}

template <int Room>
SPIKEVOTE_MATH const int* whole_list(const int* list, const int* overflow) {
  return list[0] <= Room ? list : overflow;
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
