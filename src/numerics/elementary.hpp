#pragma once

// A model's functions, for every float. V is a float or a SIMD vector. Errors are in units of the
// last place (ulp), and tests/numerics checks them. A result under 2^-126 is 0.

#include "numerics/scalar.hpp"

// NOLINTBEGIN(modernize-use-std-numbers, misc-redundant-expression): freestanding; x != x is NaN
namespace spikevote::numerics {

/// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class V, class... Higher>
SPIKEVOTE_MATH V polynomial(V x, float c0, float c1, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return mul_add(x, c1, c0);
  } else {
    return mul_add(polynomial(x, c1, higher...), x, c0);
  }
}

/// Adding this rounds a small number to a whole one, which then sits in the sum's low bits.
constexpr float rounder = 0x1.8p23F;
constexpr float ln2_high = 0x1.62e4p-1F;
constexpr float ln2_low = 0x1.7f7d1cp-20F;
constexpr float half_pi = 1.57079637F;

/// Adding 0 turns -0 into 0, so that no result can tell them apart.
template <class A, class B>
SPIKEVOTE_MATH auto divide(A a, B b) {
#ifdef __CUDACC_RTC__
  // Dividing 0, which traces often are, would take a GPU's slow path.
  float dividend = a == 0 ? 1 : a;
  asm("" : "+f"(dividend));  // Or the compiler would divide first.
  return dividend / (b + 0.0F) * (a == 0 ? 0 : 1);
#else
  return a / (b + 0.0F);
#endif
}

/// The same bits for a divisor that the compiler knows, of a size from 2^-60 to 2^60. A GPU's own
/// division has twice the instructions, and a branch. Correcting the product with the rounded
/// reciprocal once is enough (Brisebarre, Muller and Raina 2004).
SPIKEVOTE_MATH float divide_by_literal(float a, float b) {
  const float power = from_bits(to_bits(b) & 0xff800000U);
  const float mantissa = b / power;
  const float reciprocal = 1 / mantissa;
  const bool is_tiny = magnitude(a) < 0x1p-60F;  // Its rest would be flushed to 0.
  const float dividend = is_tiny ? a * 0x1p64F : a;
  const float guess = dividend * reciprocal;
  // The rest of an infinity is NaN, which this replaces.
  const float rest = least_number(mul_add(-guess, mantissa, dividend), 0x1p127F);
  return mul_add(rest, reciprocal, guess) * (is_tiny ? 0x1p-64F / power : 1 / power);
}

/// e^x = (1 + rest slope) low high, where the last two are powers of 2.
template <class V>
struct Exponential {
  SPIKEVOTE_MATH explicit Exponential(V x) {
    x = lesser<true>(greater<true>(x, -104.0F), 104.0F);
    const V shifted = mul_add(x, 1.44269502F, rounder);
    const V twos = shifted - rounder;
    rest = mul_add(twos, -ln2_low, mul_add(twos, -ln2_high, x));
    slope = polynomial(rest, 1.0F, 0.5F, 1 / 6.0F, 1 / 24.0F, 1 / 120.0F, 1 / 720.0F, 1 / 5040.0F);
    const auto biased = to_bits(shifted) + 254U;
    low = from_bits(biased >> 1U << 23U);
    high = from_bits((biased - (biased >> 1U)) << 23U);
  }

  /// (e^x - 1) / high.
  [[nodiscard]] SPIKEVOTE_MATH V less_one() const {
    const V inverse = from_bits(0x7f000000U - to_bits(high));
    return mul_add(rest * slope, low, low - inverse);
  }

  V rest;
  V slope;
  V low;
  V high;
};

/// Within 1.5 ulp.
template <class V>
SPIKEVOTE_MATH V exp(V x) {
  const Exponential<V> parts(x);
  return mul_add(parts.rest, parts.slope, 1.0F) * parts.low * parts.high;
}

/// (e^x - 1) / x, within 3.5 ulp.
template <class V>
SPIKEVOTE_MATH V exprel(V x) {
  const Exponential<V> parts(x);
  const V quotient = select(x < -20.0F, -1.0F, parts.less_one()) / lesser<true>(x, 104.0F);
  return select(magnitude(x) < 0.34F, parts.slope, quotient * select(x < -20.0F, 1.0F, parts.high));
}

/// Within 3.5 ulp.
template <class V>
SPIKEVOTE_MATH V tanh(V x) {
  const Exponential<V> parts(lesser<true>(2.0F * magnitude(x), 20.0F));
  const V growth = parts.less_one() * parts.high;
  const V size = growth / (growth + 2.0F);
  return select(x < 0.0F, -size, size);
}

/// Within 1.5 ulp.
template <class V>
SPIKEVOTE_MATH V log(V x) {
  // x is 2^k (1 + f), with 1 + f within a factor of sqrt(2) of 1. log(1 + f) is 2 atanh(s).
  const auto exponent = (to_bits(x) - 0x3f3504f3U) & 0xff800000U;
  const V f = from_bits(to_bits(x) - exponent) - 1.0F;
  const V k = to_float(exponent) * 0x1p-23F;
  const V s = f / (f + 2.0F);
  const V tail = s * s * polynomial(s * s, 2 / 3.0F, 2 / 5.0F, 2 / 7.0F, 2 / 9.0F);
  const V result = mul_add(k, ln2_high, f + mul_add(s, tail - f, k * ln2_low));
  const V otherwise = select(x == 0.0F, -infinity(), select(x < 0.0F, not_a_number(), x));
  return select(both(x > 0.0F, x < infinity()), result, otherwise);
}

/// x / (pi / 2) modulo 4, for x of 2^15 or more, with 62 bits after the point.
SPIKEVOTE_RARE Wide quarter_turns(float x) {
  // The bits of 2 / pi, after a word of zeros.
  const Word bits[] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                       0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
  const Word first = (to_bits(x) >> 23U & 0xffU) - 120;
  const auto window = [&](Word k) {
    const Wide pair = Wide{bits[first / 32 + k]} << 32U | bits[first / 32 + k + 1];
    return pair << first % 32 >> 32U;
  };
  const Wide digits = (to_bits(x) & 0x7fffffU) | 0x800000U;
  const Wide turns = (digits * window(0) << 32U) + digits * window(1) + (digits * window(2) >> 32U);
  return x < 0 ? 0 - turns : turns;
}

SPIKEVOTE_RARE float distant_quadrant(float x, float /*unused*/) {
  if (!(magnitude(x) < infinity())) return rounder;
  return rounder + to_float(static_cast<Word>((quarter_turns(x) + (1ULL << 61U)) >> 62U));
}

SPIKEVOTE_RARE float distant_rest(float x, float /*unused*/) {
  if (!(magnitude(x) < infinity())) return not_a_number();
  const auto fraction = static_cast<long long>(quarter_turns(x) << 2U);
  return static_cast<float>(static_cast<double>(fraction) * (1.5707963267948966 * 0x1p-64));
}

/// sin(x + quarters pi / 2), within 2 ulp.
template <class V>
SPIKEVOTE_MATH V shifted_sin(V x, Word quarters) {
  const auto distant = !(magnitude(x) < 0x1p15F);
  const V shifted = mul_add(x, 0.636619747F, rounder);
  const V turns = shifted - rounder;
  V rest = mul_add(turns, -half_pi, x);
  rest = mul_add(turns, 1.71512451e-15F, mul_add(turns, 4.37113883e-8F, rest));
  rest = unless<distant_rest>(distant, rest, x, x);
  const auto quadrant = to_bits(unless<distant_quadrant>(distant, shifted, x, x)) + quarters;

  const V square = rest * rest;
  const V sine = mul_add(
      rest * square, polynomial(square, -1 / 6.0F, 1 / 120.0F, -1 / 5040.0F, 1 / 362880.0F), rest);
  const V cosine =
      polynomial(square, 1.0F, -0.5F, 1 / 24.0F, -1 / 720.0F, 1 / 40320.0F, -1 / 3628800.0F);
  const V value = select((quadrant & 1U) != 0U, cosine, sine);
  return select((quadrant & 2U) != 0U, -value, value);
}

template <class V>
SPIKEVOTE_MATH V sin(V x) {
  return shifted_sin(x, 0);
}

template <class V>
SPIKEVOTE_MATH V cos(V x) {
  return shifted_sin(x, 1);
}

/// In (-pi, pi], within 3.5 ulp. atan2(0, 0) is 0.
template <class A, class B>
SPIKEVOTE_MATH auto atan2(A y, B x) {
  const auto small = lesser(magnitude(y), magnitude(x));
  const auto large = greater(magnitude(y), magnitude(x));
  const auto t = select(small == large, select(large > 0.0F, 1.0F, 0.0F), small / large);
  auto angle = mul_add(t * (t * t),
                       polynomial(t * t, -0.33333072F, 0.1999262F, -0.14203644F, 0.10640933F,
                                  -0.07504294F, 0.04269151F, -0.016068624F, 0.0028498883F),
                       t);
  angle = select(magnitude(y) > magnitude(x), half_pi - angle, angle);
  angle = select(x < 0.0F, 2 * half_pi - angle, angle);
  return select(y < 0.0F, -angle, angle);
}

/// x^y in double, so within 0.51 ulp, and exact where a float can hold it.
SPIKEVOTE_RARE float any_power(float x, float y) {
  if (y == 0 || x == 1) return 1;
  const float size = magnitude(x);
  const bool whole = nearest(y) == y;
  if (x != x || y != y || (x < 0 && !whole && size < infinity())) return not_a_number();
  const float sign = x < 0 && whole && nearest(y / 2) != y / 2 ? -1.0F : 1.0F;
  if (size == 1) return sign;
  if (size == 0 || size == infinity()) return (size > 1) == (y > 0) ? sign * infinity() : 0;

  const Word exponent = (to_bits(size) - 0x3f3504f3U) & 0xff800000U;
  const double digits = from_bits(to_bits(size) - exponent);
  const double s = (digits - 1) / (digits + 1);
  double series = 0;
  for (int odd = 17; odd > 0; odd -= 2) series = series * (s * s) + 1.0 / odd;
  const double twos = y * (to_float(exponent) * 0x1p-23 + s * series * 2.8853900817779268);
  if (twos > 129 || twos < -127) return twos > 0 ? sign * infinity() : 0;

  const int whole_twos = static_cast<int>(twos + 200.5) - 200;
  const double rest = (twos - whole_twos) * 0.6931471805599453;
  double growth = 1;
  for (int k = 11; k > 0; --k) growth = 1 + growth * rest * (1.0 / k);
  const double result = growth * double_from_bits(static_cast<Wide>(whole_twos + 1023) << 52U);
  return result < 0x1.ffffffp-127 ? 0 : sign * static_cast<float>(result);
}

template <class A, class B>
SPIKEVOTE_MATH auto power(A x, B y) {
  return unless<any_power>(either(x + y == x + y, true), x + y, x, y);
}

/// Whether a is NaN, or more than twice as large as b.
template <class A, class B>
SPIKEVOTE_MATH auto outgrows(A a, B b) {
  return !(magnitude(a) <= 2.0F * magnitude(b));
}

/// a % b by long division, for quotients that a float can't hold.
SPIKEVOTE_RARE float distant_remainder(float a, float b) {
  if (b == 0 || b != b || !(magnitude(a) < infinity())) return not_a_number();
  double rest = magnitude(a);
  double multiple = magnitude(b);
  while (2 * multiple <= rest) multiple *= 2;
  while (multiple >= magnitude(b) && multiple < infinity()) {
    if (rest >= multiple) rest -= multiple;
    multiple /= 2;
  }
  if (rest != 0 && (a < 0) != (b < 0)) rest = magnitude(b) - rest;
  if (rest < 0x1p-126) return 0;
  return static_cast<float>(b < 0 ? -rest : rest);
}

/// floor(a / b), less 1 where only rounding made the quotient whole.
template <class A, class B>
SPIKEVOTE_MATH auto floor_divide(A a, B b) {
  const auto quotient = round_down(divide(a, b));
  const auto rest = mul_add(-quotient, b, a);
  const auto over = select(b < 0.0F, -rest, rest) < 0.0F;
  return select(both(over, magnitude(quotient) <= 0x1p24F), quotient - 1.0F, quotient);
}

/// a % b, with the sign of b as in Python. It is the nearest float to the true value.
template <class A, class B>
SPIKEVOTE_MATH auto remainder(A a, B b) {
  const auto quotient = floor_divide(a, b);
  const auto usual = both(magnitude(quotient) < 0x1p24F, magnitude(b) < infinity());
  return unless<distant_remainder>(!usual, mul_add(-quotient, b, a), a, b);
}

}  // namespace spikevote::numerics
// NOLINTEND(modernize-use-std-numbers, misc-redundant-expression)
