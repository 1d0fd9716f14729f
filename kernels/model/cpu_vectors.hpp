#pragma once

// numerics/scalar.hpp's operations for SIMD vectors, and what a CPU's threads need of each other.

#include "kernels/model/launch.hpp"

#define SPIKEVOTE_UNROLL _Pragma("GCC unroll 4")
#define SPIKEVOTE_UNROLL_BY(count)
#define SPIKEVOTE_AS_WRITTEN

// NOLINTBEGIN(hicpp-no-assembler, misc-redundant-expression)
namespace spikevote::numerics {

constexpr int blocks = SPIKEVOTE_BLOCKS;  ///< Of the team.

#ifdef __AVX512DQ__
constexpr int vector_width = 16;
#elif defined(__AVX2__)
constexpr int vector_width = 8;
#else
constexpr int vector_width = 4;
#endif

using Value [[gnu::vector_size(4 * vector_width)]] = float;
using Mask [[gnu::vector_size(4 * vector_width)]] = int;
using Bits [[gnu::vector_size(4 * vector_width)]] = Word;
using Pairs [[gnu::vector_size(4 * vector_width)]] = Wide;

SPIKEVOTE_MATH Value spread(Value x) { return x; }
SPIKEVOTE_MATH Value spread(float x) { return x - Value{}; }
SPIKEVOTE_MATH Mask spread(Mask mask) { return mask; }
SPIKEVOTE_MATH Mask spread(bool truth) { return Mask{} - (truth ? 1 : 0); }

template <class Result = Value, class Action>
SPIKEVOTE_MATH Result each_lane(Action action) {
  Result result{};
  for (int k = 0; k < vector_width; ++k) result[k] = action(k);
  return result;
}

template <class A>
SPIKEVOTE_MATH auto lane_of(A value, [[maybe_unused]] int k) {
  if constexpr (sizeof(A) == sizeof(float)) {
    return value;
  } else {
    return value[k];
  }
}

/// Applies a function of single numbers to arguments of which any may be a vector.
template <class Function, class... A>
SPIKEVOTE_MATH auto lane_by_lane(Function function, A... arguments) {
  if constexpr (((sizeof(A) == sizeof(float)) && ...)) {
    return function(arguments...);
  } else {
    return each_lane([&](int k) { return function(lane_of(arguments, k)...); });
  }
}

template <class A>
SPIKEVOTE_MATH float least_lane(A values) {
  float least = lane_of(values, 0);
  for (int k = 1; k < vector_width; ++k)
    least = lane_of(values, k) < least ? lane_of(values, k) : least;
  return least;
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

template <class A>
SPIKEVOTE_MATH void set(Value& variable, A value) {
  variable = spread(value);
}
SPIKEVOTE_MATH Bits word_of(Mask i) { return bit_cast<Bits>(i); }
SPIKEVOTE_MATH Mask index_of(Value whole) { return converted<Mask>(whole); }
SPIKEVOTE_MATH Value at(const float* array, Mask i) {
  return each_lane([&](int k) { return array[i[k]]; });
}
/// Where the lanes are networks, each takes its own member.
SPIKEVOTE_MATH Value at(const Value* array, Mask i) {
  return each_lane([&](int k) { return array[i[k]][k]; });
}
SPIKEVOTE_MATH int lowest_bit(Word bits) { return __builtin_ctz(bits); }
SPIKEVOTE_MATH int bits_set(Word bits) { return __builtin_popcount(bits); }

template <class T>
SPIKEVOTE_MATH T* in_memory(T* pointer) {
  return pointer;
}
SPIKEVOTE_MATH Wide fixed_at(Wide place) { return place; }

/// Each call of generated code has counters of its own, so this needn't be atomic.
template <class T>
SPIKEVOTE_MATH T add_to(T* sum, T value) {
  const T before = *sum;
  *sum += value;
  return before;
}

/// Adds to a count that other threads of the team add to, and returns what it was.
// NOLINTNEXTLINE(readability-non-const-parameter): the atomic operation changes it
SPIKEVOTE_MATH int add_in_team(int* sum, int value) {
  return blocks == 1 ? add_to(sum, value) : __atomic_fetch_add(sum, value, __ATOMIC_RELAXED);
}

/// Counts this thread's arrival, and waits until the counter has reached `goal`.
// NOLINTNEXTLINE(readability-non-const-parameter): the atomic operation changes it
SPIKEVOTE_MATH void meet_blocks(const generated::Launch& launch, Word* counter, Word goal) {
  __atomic_add_fetch(counter, 1, __ATOMIC_RELEASE);
  for (int tries = 0; static_cast<int>(__atomic_load_n(counter, __ATOMIC_ACQUIRE) - goal) < 0;
       ++tries) {
    if (tries > 20'000) launch.relax();  // The others may be waiting for this core.
  }
}

}  // namespace spikevote::numerics
// NOLINTEND(hicpp-no-assembler, misc-redundant-expression)
