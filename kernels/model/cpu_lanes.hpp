#pragma once

// How a CPU's thread works on a network, or on its share of one: a SIMD lane to a member. It has
// the names of gpu_lanes.hpp, as if the thread were a block of one warp.

#include "kernels/model/cpu_vectors.hpp"

namespace spikevote::numerics {

using Real = float;  ///< A network's own number.

constexpr int warp_width = vector_width;
constexpr int threads = 1;
constexpr int warps = 1;
constexpr int lanes_stride = warp_width;

/// Consecutive members, one for each lane.
struct Lanes {
  SPIKEVOTE_MATH bool operator<(int end) const { return first < end; }
  SPIKEVOTE_MATH void operator+=(int stride) { first += stride; }
  SPIKEVOTE_MATH Lanes operator+(int offset) const { return {first + offset}; }

  int first;
};

SPIKEVOTE_MATH int thread() { return 0; }
SPIKEVOTE_MATH int lane() { return 0; }
SPIKEVOTE_MATH int warp() { return 0; }
SPIKEVOTE_MATH void barrier() {}
SPIKEVOTE_MATH void warp_barrier() {}
SPIKEVOTE_MATH bool anywhere(bool truth) { return truth; }
SPIKEVOTE_MATH Lanes first_lanes() { return {0}; }
SPIKEVOTE_MATH Lanes lanes_from(int first, int /*each*/ = 1) { return {first}; }
template <int Cells, int First, class Action>
SPIKEVOTE_MATH void for_each_cell(int start, Action action) {
  for (int k = 0; k < Cells; k += warp_width) action(Lanes{start + k}, k / warp_width);
}

template <class Vector>
SPIKEVOTE_MATH Vector load_vector(const void* from) {
  Vector values;
  __builtin_memcpy(&values, from, sizeof values);
  return values;
}

// A member is named by Lanes or, where sparse synapses lead anywhere, by a Mask of indices.

SPIKEVOTE_MATH Mask indices(Lanes i) {
  static constexpr int lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load_vector<Mask>(lanes) + i.first;
}

SPIKEVOTE_MATH Bits word_of(Lanes i) { return word_of(indices(i)); }

SPIKEVOTE_MATH Mask below(Lanes i, int end) { return indices(i) < end; }
SPIKEVOTE_MATH Value zero_for(Lanes /*i*/) { return Value{}; }

SPIKEVOTE_MATH Value at(const float* array, Lanes i) { return load_vector<Value>(array + i.first); }
SPIKEVOTE_MATH Mask at(const int* array, Lanes i) { return load_vector<Mask>(array + i.first); }
SPIKEVOTE_MATH Mask at(const unsigned short* array, Lanes i) {
  using Shorts [[gnu::vector_size(2 * warp_width)]] = unsigned short;
  return converted<Mask>(load_vector<Shorts>(array + i.first));
}
template <class A>
SPIKEVOTE_MATH void store(float* array, Lanes i, A value) {
  const Value values = spread(value);
  __builtin_memcpy(array + i.first, &values, sizeof values);
}

template <class Index>
SPIKEVOTE_MATH void append_members(Index* list, int first, Word bits) {
  for (; bits != 0; bits &= bits - 1) *list++ = first + lowest_bit(bits);
}

template <class Index, class A>
SPIKEVOTE_MATH int append_copies(Index* list, int first, A copies) {
  int length = 0;
  for (Word bits = ballot(copies != 0.0F); bits != 0; bits &= bits - 1) {
    const int count = static_cast<int>(lane_of(copies, lowest_bit(bits)));
    for (int k = 0; k < count && list != nullptr; ++k) list[length + k] = first + lowest_bit(bits);
    length += count;
  }
  return length;
}

/// A thread takes one stretch, so that it shares no cache line with the others.
template <class Action>
SPIKEVOTE_MATH void for_each_synapse(int count, int block, Action action) {
  const int share = (count / blocks / 32 + 1) * 32;
  const int end = block + 1 == blocks || count / share <= block ? count : (block + 1) * share;
  for (Lanes k{block * share}; k < end; k += warp_width) action(k);
}

template <class M>
SPIKEVOTE_MATH void mark(int* words, Lanes i, M mask) {
  const Word earlier = i.first % 32 == 0 ? 0 : words[i.first / 32];
  words[i.first / 32] = static_cast<int>(earlier | ballot(mask) << i.first % 32);
}

/// The word's other bits stay, since their cells may not have read them yet.
template <class M>
SPIKEVOTE_MATH void store_bits(int* words, Lanes i, M mask) {
  const Word others = words[i.first / 32] & ~(((1U << warp_width) - 1) << i.first % 32);
  words[i.first / 32] = static_cast<int>(others | ballot(mask) << i.first % 32);
}

/// Stores the bits of a thread's own cells among those of all the cells.
template <int Words>
SPIKEVOTE_MATH void publish(const int (&own)[Words], int* all, int block) {
  __builtin_memcpy(all + block * Words, own, sizeof own);
}

SPIKEVOTE_MATH Mask is_marked(const int* words, Lanes i) {
  return (words[i.first / 32] >> i.first % 32 & (Mask{} + 1) << indices({0})) != 0;
}
SPIKEVOTE_MATH bool is_marked(const int* words, int i) {
  return (words[i >> 5] >> (i & 31) & 1) != 0;
}
SPIKEVOTE_MATH Mask is_marked(const int* words, Mask i) {
  return each_lane<Mask>([&](int k) { return is_marked(words, i[k]) ? -1 : 0; });
}

template <int Count>
SPIKEVOTE_MATH void list_marked(int* list, const int* words, int /*lister*/) {
  int length = 0;
  for (int k = 0; k < Count; ++k) {
    if (words[k] == 0) continue;
    append_members(list + generated::first_event + length, 32 * k, words[k]);
    length += bits_set(words[k]);
  }
  list[0] = length;
}

template <class Fold, class Term>
SPIKEVOTE_MATH float fold(int count, Term term) {
  constexpr int vectors = 32 / warp_width;
  Value partial[vectors];
  for (Value& values : partial) values = spread(Fold::identity());
  for (Lanes k{0}; k < count; k += warp_width) {
    Value& values = partial[k.first / warp_width % vectors];
    values = select(below(k, count), Fold::pair(values, term(k)), values);
  }
  for (int half = vectors / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k) partial[k] = Fold::pair(partial[k], partial[k + half]);
  }
  float rest[2 * warp_width] = {};
  store(rest, Lanes{0}, partial[0]);
  for (int half = warp_width / 2; half > 0; half /= 2)
    store(rest, Lanes{0}, Fold::pair(at(rest, Lanes{0}), at(rest, Lanes{half})));
  return rest[0];
}

template <class Fold, class Term>
SPIKEVOTE_MATH float fold_marked(const int* words, int count, Term term) {
  float partial[32];
  for (float& value : partial) value = Fold::identity();
  int rank = 0;
  for (Lanes k{0}; k < count; k += warp_width) {
    const Value terms = spread(term(k));
    for (Word bits = ballot(is_marked(words, k)); bits != 0; bits &= bits - 1, ++rank)
      partial[rank % 32] = Fold::pair(partial[rank % 32], terms[lowest_bit(bits)]);
  }
  return fold<Fold>(32, [&](Lanes k) { return at(partial, k); });
}

/// A vector is as many columns as a CPU takes at once.
template <class T, int Count>
struct Several {
  SPIKEVOTE_MATH T& operator[](int /*k*/) { return only; }
  SPIKEVOTE_MATH T operator[](int /*k*/) const { return only; }

  T only;
};

template <int Count>
SPIKEVOTE_MATH Several<Value, 1> several(const float* array, Lanes first) {
  return {at(array, first)};
}
SPIKEVOTE_MATH void store(float* array, Lanes first, Several<Value, 1> values) {
  store(array, first, values.only);
}
template <int Count>
SPIKEVOTE_MATH const float* several(const float* array, int first) {
  return array + first;
}

template <class Fold, class Term>
SPIKEVOTE_MATH Value fold_events(const int* list, Term term) {
  Value result = spread(Fold::identity());
  for (int k = 0; k < list[0]; ++k)
    result = Fold::pair(result, term(list[generated::first_event + k]));
  return result;
}

}  // namespace spikevote::numerics
