#pragma once

// How generated code runs on a CPU: one thread to a network, and a SIMD lane to a member. It has
// the names of gpu_lanes.hpp, and numerics/scalar.hpp's operations for vectors.

#include "kernels/model/launch.hpp"

#define SPIKEVOTE_UNROLL _Pragma("GCC unroll 4")
#define SPIKEVOTE_UNROLL_BY(count)
#define SPIKEVOTE_AS_WRITTEN

// NOLINTBEGIN(hicpp-no-assembler, misc-redundant-expression)
namespace spikevote::numerics {

#ifdef __AVX512DQ__
constexpr int warp_width = 16;
#elif defined(__AVX2__)
constexpr int warp_width = 8;
#else
constexpr int warp_width = 4;
#endif
constexpr int threads = 1;
constexpr int warps = 1;
constexpr int lanes_stride = warp_width;

using Value [[gnu::vector_size(4 * warp_width)]] = float;
using Mask [[gnu::vector_size(4 * warp_width)]] = int;
using Bits [[gnu::vector_size(4 * warp_width)]] = Word;
using Pairs [[gnu::vector_size(4 * warp_width)]] = Wide;

SPIKEVOTE_MATH Value spread(Value x) { return x; }
SPIKEVOTE_MATH Value spread(float x) { return x - Value{}; }
SPIKEVOTE_MATH Mask spread(Mask mask) { return mask; }
SPIKEVOTE_MATH Mask spread(bool truth) { return Mask{} - (truth ? 1 : 0); }

template <class Result = Value, class Action>
SPIKEVOTE_MATH Result each_lane(Action action) {
  Result result{};
  for (int k = 0; k < warp_width; ++k) result[k] = action(k);
  return result;
}

template <class To, class From>
SPIKEVOTE_MATH To converted(From from) {
#if defined(__clang__) || __GNUC__ >= 9
  return __builtin_convertvector(from, To);
#else
  return each_lane<To>([&](int k) { return from[k]; });
#endif
}

SPIKEVOTE_MATH Bits to_bits(Value x) { return bit_cast<Bits>(x); }
SPIKEVOTE_MATH Value from_bits(Bits bits) { return bit_cast<Value>(bits); }
SPIKEVOTE_MATH Value magnitude(Value x) { return from_bits(to_bits(x) & 0x7fffffffU); }
SPIKEVOTE_MATH Value to_float(Bits word) { return converted<Value>(bit_cast<Mask>(word)); }
SPIKEVOTE_MATH Bits to_word(Value whole) { return bit_cast<Bits>(converted<Mask>(whole)); }

#ifdef __AVX2__

// GCC and Clang name their built-in functions differently, so these name the instruction.
#define SPIKEVOTE_INSTRUCTION(type, text, ...)   \
  type result;                                   \
  asm(text ", %0" : "=v"(result) : __VA_ARGS__); \
  return result

#ifdef __AVX512DQ__
#define SPIKEVOTE_ROUND "vrndscaleps "
SPIKEVOTE_MATH Value fused(Value a, Value b, Value c) {
  return __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4);
}
SPIKEVOTE_MATH Word ballot(Mask mask) { return __builtin_ia32_cvtd2mask512(mask); }
#else
#define SPIKEVOTE_ROUND "vroundps "
SPIKEVOTE_MATH Value fused(Value a, Value b, Value c) {
  asm("vfmadd231ps %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
  return c;
}
SPIKEVOTE_MATH Word ballot(Mask mask) { return __builtin_ia32_movmskps256(bit_cast<Value>(mask)); }
#endif

SPIKEVOTE_MATH Value square_root(Value x) { SPIKEVOTE_INSTRUCTION(Value, "vsqrtps %1", "v"(x)); }
SPIKEVOTE_MATH Value nearest(Value x) {
  SPIKEVOTE_INSTRUCTION(Value, SPIKEVOTE_ROUND "$8, %1", "v"(x));
}
SPIKEVOTE_MATH Value round_down(Value x) {
  SPIKEVOTE_INSTRUCTION(Value, SPIKEVOTE_ROUND "$9, %1", "v"(x));
}
/// These two give `a` if either is NaN.
SPIKEVOTE_MATH Value at_most(Value a, Value b) {
  SPIKEVOTE_INSTRUCTION(Value, "vminps %1, %2", "v"(a), "v"(b));
}
SPIKEVOTE_MATH Value at_least(Value a, Value b) {
  SPIKEVOTE_INSTRUCTION(Value, "vmaxps %1, %2", "v"(a), "v"(b));
}
SPIKEVOTE_MATH Pairs even_products(Pairs a, Bits b) {
  SPIKEVOTE_INSTRUCTION(Pairs, "vpmuludq %1, %2", "v"(a), "v"(b));
}

#else

SPIKEVOTE_RARE Value fused(Value a, Value b, Value c) {
  return each_lane([&](int k) { return mul_add(a[k], b[k], c[k]); });
}
SPIKEVOTE_MATH Word ballot(Mask mask) {
  return (mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8);
}
SPIKEVOTE_RARE Value square_root(Value x) {
  return each_lane([&](int k) { return square_root(x[k]); });
}
SPIKEVOTE_RARE Value nearest(Value x) {
  return each_lane([&](int k) { return nearest(x[k]); });
}
SPIKEVOTE_RARE Value round_down(Value x) {
  return each_lane([&](int k) { return round_down(x[k]); });
}
SPIKEVOTE_MATH Value at_most(Value a, Value b) { return b < a ? b : a; }
SPIKEVOTE_MATH Value at_least(Value a, Value b) { return b > a ? b : a; }
SPIKEVOTE_MATH Pairs even_products(Pairs a, Bits b) {
  return (a & 0xffffffffU) * (bit_cast<Pairs>(b) & 0xffffffffU);
}

#endif

SPIKEVOTE_MATH Bits high_product(Bits a, Word b) {
  const auto pairs = bit_cast<Pairs>(a);
  return bit_cast<Bits>(even_products(pairs, Bits{} + b) >> 32U |
                        (even_products(pairs >> 32U, Bits{} + b) & 0xffffffff00000000U));
}

// Any operand of these may be a single number.

template <class A, class B, class C>
SPIKEVOTE_MATH Value mul_add(A a, B b, C c) {
  return fused(spread(a), spread(b), spread(c));
}
template <class M, class A, class B>
SPIKEVOTE_MATH Value select(M mask, A yes, B no) {
  return mask ? spread(yes) : spread(no);
}
template <class A, class B>
SPIKEVOTE_MATH Mask both(A a, B b) {
  return spread(a) & spread(b);
}
template <class A, class B>
SPIKEVOTE_MATH Mask either(A a, B b) {
  return spread(a) | spread(b);
}
template <bool Sure = false, class A, class B>
SPIKEVOTE_MATH Value lesser(A a, B b) {
  const Value result = at_most(spread(a), spread(b));
  return Sure ? result : select(b != b, b, result);
}
template <bool Sure = false, class A, class B>
SPIKEVOTE_MATH Value greater(A a, B b) {
  const Value result = at_least(spread(a), spread(b));
  return Sure ? result : select(b != b, b, result);
}

SPIKEVOTE_MATH Word ballot(bool truth) { return ballot(spread(truth)); }
SPIKEVOTE_MATH bool any(Mask mask) { return ballot(mask) != 0; }

template <float (*Rare)(float, float)>
SPIKEVOTE_RARE Value in_some_lanes(Mask mask, Value usual, Value a, Value b) {
  return each_lane([&](int k) { return mask[k] != 0 ? Rare(a[k], b[k]) : usual[k]; });
}
template <float (*Rare)(float, float), class A, class B>
SPIKEVOTE_MATH Value unless(Mask mask, Value usual, A a, B b) {
  return any(mask) ? in_some_lanes<Rare>(mask, usual, spread(a), spread(b)) : usual;
}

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
template <class T>
SPIKEVOTE_MATH T* in_memory(T* pointer) {
  return pointer;
}
SPIKEVOTE_MATH Wide fixed_at(Wide place) { return place; }
SPIKEVOTE_MATH Lanes first_lanes() { return {0}; }
SPIKEVOTE_MATH Lanes lanes_from(int first, int /*each*/ = 1) { return {first}; }
template <int Cells, int First, class Action>
SPIKEVOTE_MATH void for_each_cell(Action action) {
  for (Lanes i{0}; i < Cells; i += warp_width) action(i);
}
SPIKEVOTE_MATH int lowest_bit(Word bits) { return __builtin_ctz(bits); }
SPIKEVOTE_MATH int bits_set(Word bits) { return __builtin_popcount(bits); }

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
SPIKEVOTE_MATH Bits word_of(Mask i) { return bit_cast<Bits>(i); }
SPIKEVOTE_MATH Bits word_of(Lanes i) { return word_of(indices(i)); }
SPIKEVOTE_MATH Mask index_of(Value whole) { return converted<Mask>(whole); }
SPIKEVOTE_MATH Mask below(Lanes i, int end) { return indices(i) < end; }
SPIKEVOTE_MATH Value zero_for(Lanes /*i*/) { return Value{}; }

SPIKEVOTE_MATH Value at(const float* array, Lanes i) { return load_vector<Value>(array + i.first); }
SPIKEVOTE_MATH Mask at(const int* array, Lanes i) { return load_vector<Mask>(array + i.first); }
SPIKEVOTE_MATH Value at(const float* array, Mask i) {
  return each_lane([&](int k) { return array[i[k]]; });
}

template <class A>
SPIKEVOTE_MATH void store(float* array, Lanes i, A value) {
  const Value values = spread(value);
  __builtin_memcpy(array + i.first, &values, sizeof values);
}
template <class A>
SPIKEVOTE_MATH void set(Value& variable, A value) {
  variable = spread(value);
}

SPIKEVOTE_MATH void append_members(int* list, int first, Word bits) {
  for (; bits != 0; bits &= bits - 1) *list++ = first + lowest_bit(bits);
}

SPIKEVOTE_MATH void mark(int* words, Lanes i, Mask mask) {
  const Word earlier = i.first % 32 == 0 ? 0 : words[i.first / 32];
  words[i.first / 32] = static_cast<int>(earlier | ballot(mask) << i.first % 32);
}

SPIKEVOTE_MATH void list_marked(int* list, const int* words, int count, int /*turn*/) {
  int length = 0;
  for (int k = 0; k < count; ++k) {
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
// NOLINTEND(hicpp-no-assembler, misc-redundant-expression)
