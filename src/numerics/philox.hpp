#pragma once

// A model's random numbers: Philox4x32-7 (Salmon et al. 2011) under a fixed key. The counter holds
// the member, the step, the place in the text and the passes of `repeat`, and 64 bits that stand
// for the seed, the run and the trial.

#include "numerics/elementary.hpp"

namespace spikevote::numerics {

template <class U>
struct Words {
  U first;
  U second;
  U third;
  U fourth;
};

template <int Rounds = 7, class U>
SPIKEVOTE_MATH Words<U> philox(Words<U> words, Word key_low = 0, Word key_high = 0) {
  constexpr Word first_factor = 0xd2511f53U;
  constexpr Word third_factor = 0xcd9e8d57U;
  if constexpr (Rounds == 0) {
    return words;
  } else {
    return philox<Rounds - 1>(
        Words<U>{high_product(words.third, third_factor) ^ words.second ^ key_low,
                 words.third * third_factor,
                 high_product(words.first, first_factor) ^ words.fourth ^ key_high,
                 words.first * first_factor},
        key_low + 0x9e3779b9U, key_high + 0xbb67ae85U);
  }
}

/// U is a vector where each SIMD lane has a network of its own.
template <class U>
struct StreamOf {
  U low;
  U high;
};
using Stream = StreamOf<Word>;

enum class Occasion : unsigned char { learning, test, making, frozen };

template <class U>
SPIKEVOTE_MATH StreamOf<U> stream_of(Wide seed, U run, Occasion occasion, Wide trial = 0) {
  const Words<U> words =
      philox<10>(Words<U>{U{} + static_cast<Word>(trial), U{} + static_cast<Word>(trial >> 32U),
                          run, U{} + static_cast<Word>(occasion)},
                 static_cast<Word>(seed), static_cast<Word>(seed >> 32U));
  return {words.first, words.second};
}

/// The numbers of a pair's later synapses. Its first one, with a `repeat` of 0, has the stream
/// itself.
template <class S, class U>
SPIKEVOTE_MATH auto for_repeat(StreamOf<S> stream, U repeat) {
  return StreamOf<decltype(S() + U())>{stream.low + repeat * 0x9e3779b9U, stream.high + U{}};
}

/// A block of words, which saves working it out again at each of its steps.
template <class U>
struct Kept {
  Words<U> four{};
  Word steps = ~0U;  ///< Their number, over 4.
};

/// One member's random numbers at one place and moment. Cells have 20 bits and steps 24.
template <class U>
struct Draw {
  /// Four steps share a block of words. Lots above 0 are further blocks, for this step alone.
  [[nodiscard]] SPIKEVOTE_MATH Words<U> words(Word lot) const {
    return philox(Words<U>{cell | pre << 20U, (pre >> 12U << 24U) | (lot == 0 ? step / 4 : step),
                           place ^ stream.low, (passes | lot << 24U) ^ stream.high});
  }

  [[nodiscard]] SPIKEVOTE_MATH U word() const {
    if (kept != nullptr && kept->steps != step / 4) *kept = {words(0), step / 4};
    const Words<U> four = kept != nullptr ? kept->four : words(0);
    if (step % 4 < 2) return step % 4 == 0 ? four.first : four.second;
    return step % 4 == 2 ? four.third : four.fourth;
  }

  StreamOf<U> stream;
  Word place;
  Word step;
  Word passes;
  U cell;
  U pre;
  Kept<U>* kept;
};

template <class S, class A, class B, class U = decltype(S() + A() + B())>
SPIKEVOTE_MATH auto draw(StreamOf<S> stream, Word place, Word step, Word passes, A cell, B pre,
                         Kept<U>* kept = nullptr) {
  return Draw<U>{
      {U{} + stream.low, U{} + stream.high}, place, step, passes, U{} + cell, U{} + pre, kept};
}

/// On [0, 1), in steps of 2^-24.
template <class U>
SPIKEVOTE_MATH auto fraction(U word) {
  return to_float(word >> 8U) * 0x1p-24F;
}

/// On (0, 1], and finer near 0, for a logarithm.
template <class U>
SPIKEVOTE_MATH auto above_zero(U word) {
  return mul_add(to_float(word >> 1U), 0x1p-31F, 0x1p-32F);
}

template <class U>
SPIKEVOTE_MATH auto uniform(const Draw<U>& numbers) {
  return fraction(numbers.word());
}

/// By Box and Muller's method. It reaches 6.6 SDs.
template <class U>
SPIKEVOTE_MATH auto normal(const Draw<U>& numbers) {
  const Words<U> four = numbers.words(1);

  return square_root(-2.0F * log(above_zero(four.first))) *
         cos(fraction(four.second) * (4 * half_pi));
}

template <class U>
SPIKEVOTE_RARE auto further_digits(Draw<U> numbers) {
  const Words<U> four = numbers.words(2);
  return mul_add(fraction(four.second), 0x1p-24F, fraction(four.first));
}

/// Whether a uniform number is under p. Where its first 24 bits leave that open, 48 more decide.
template <class U, class P>
SPIKEVOTE_MATH auto chance(const Draw<U>& numbers, P p) {
  const auto margin = mul_add(p, 0x1p24F, -to_float(numbers.word() >> 8U));
  if (!any(both(margin > 0.0F, margin < 1.0F))) return margin > 0.0F;
  Draw<U> fresh = numbers;
  fresh.kept = nullptr;  // So that what is kept can stay in registers.
  return either(margin >= 1.0F, further_digits(fresh) < margin);
}

/// The first 8 bits of the words of four steps.
template <class U>
SPIKEVOTE_MATH U first_bytes(const Draw<U>& numbers) {
  const Words<U> four = numbers.words(0);
  return four.first >> 24U | (four.second >> 24U << 8U) | (four.third >> 24U << 16U) |
         (four.fourth & 0xff000000U);
}

template <class U, class P>
SPIKEVOTE_RARE auto chance_in_full(Draw<U> numbers, P p) {
  return chance(numbers, p);
}

/// The same as chance(), which those bytes settle 255 times in 256.
template <class U, class P>
SPIKEVOTE_MATH auto chance(const Draw<U>& numbers, P p, U bytes) {
  const auto margin = mul_add(p, 256.0F, -to_float(bytes >> 8 * (numbers.step % 4) & 0xffU));
  return any(both(margin > 0.0F, margin < 1.0F)) ? chance_in_full(numbers, p) : margin > 0.0F;
}

/// A uniform number that three rounded numbers decide.
template <class S, class A, class B, class C>
SPIKEVOTE_MATH auto frozen(StreamOf<S> stream, A a, B b, C c) {
  const auto zero = select(either(a + b + c == to_float(stream.low), true), 0.0F, 0.0F);
  const auto bits = [&](auto x) { return to_bits(nearest(x) + zero); };
  using U = decltype(bits(a));
  const auto value =
      fraction(philox(Words<U>{bits(a), bits(b), bits(c) ^ stream.low, U{} + stream.high}).first);
  // NOLINTNEXTLINE(misc-redundant-expression): NaN differs from itself
  return select(both(a == a, both(b == b, c == c)), value, not_a_number());
}

}  // namespace spikevote::numerics
