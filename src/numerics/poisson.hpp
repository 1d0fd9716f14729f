#pragma once

// Poisson and binomial counts, from one member's random numbers at one place and moment.

#include "numerics/philox.hpp"

// NOLINTBEGIN(misc-redundant-expression)
namespace spikevote::numerics {

/// The log of the probability of the count k, by Stirling's series. Near the mean it is written so
/// that no large terms cancel (Loader 2000).
template <class V>
SPIKEVOTE_MATH V log_poisson_probability(V k, V mean) {
  const V excess = k - mean;
  const V ratio = excess / (k + mean);
  const V square = ratio * ratio;
  const V near =
      mul_add(2.0F * k * ratio * square, polynomial(square, 1 / 3.0F, 1 / 5.0F, 1 / 7.0F, 1 / 9.0F),
              excess * ratio);
  const V deviance = select(square < 0.04F, near, k * log(k / mean) - excess);
  const V stirling = polynomial(1.0F / (k * k), 1 / 12.0F, -1 / 360.0F, 1 / 1260.0F) / k;
  return select(k == 0.0F, -mean, -deviance - 0.5F * log(4 * half_pi * k) - stirling);
}

/// The curve that Hörmann's (1993) transformed rejection draws under.
template <class V>
struct Hat {
  V a;
  V b;
  V height;
  V mean;
  float shift;
};

template <class U, class V, class LogWeight>
SPIKEVOTE_MATH V by_rejection(const Draw<U>& numbers, Hat<V> hat, LogWeight log_weight) {
  const V whole = round_down(hat.mean);
  V count = select(hat.mean < infinity(), -1.0F, hat.mean);
  for (Word lot = 3; lot < 64 && any(count < 0.0F); ++lot) {
    const Words<U> four = numbers.words(lot);
    const V u = fraction(four.first) - (0.5F - 0x1p-25F);
    const V margin = 0.5F - magnitude(u);
    const V k =
        whole + round_down(mul_add(2.0F * hat.a / margin + hat.b, u, hat.mean - whole + hat.shift));
    const auto fits =
        log(above_zero(four.second) * hat.height / (hat.a / (margin * margin) + hat.b)) <=
        log_weight(greater<true>(k, 0.0F));
    count = select(both(count < 0.0F, fits), k, count);
  }
  return select(count < 0.0F, whole, count);
}

/// For a mean of 10 or more.
template <class U, class V>
SPIKEVOTE_RARE V large_poisson(Draw<U> numbers, V mean) {
  const V b = mul_add(square_root(mean), 2.53F, 0.931F);
  const Hat<V> hat{mul_add(b, 0.02483F, -0.059F), b, 1.1239F + 1.1328F / (b - 3.4F), mean, 0.43F};
  return by_rejection(numbers, hat, [&](V k) { return log_poisson_probability(k, mean); });
}

/// A small count, by inversion from the top: it is the number of counts whose chance of being
/// passed is above a uniform number. A count of 0 has the probability exp(-rarity), and next(p, k)
/// gives that of k from that of k - 1. Only the lanes of `wanted` leave `count`.
template <class U, class R, class M, class V, class Next>
SPIKEVOTE_MATH V by_inversion(const Draw<U>& numbers, R rarity, M wanted, V count, Next next) {
  const auto u = fraction(numbers.word()) + 0x1p-25F;
  auto probability = exp(-rarity);
  auto beyond = rarity * exprel(-rarity);
  auto goes_on = both(chance(numbers, beyond), wanted);
  const auto pass = [&](float k) {
    count = select(goes_on, k, count);
    probability = next(probability, k);
    beyond = beyond - probability;
    goes_on = both(goes_on, both(u < beyond, probability > 0x1p-24F));
  };
  const auto pass_each = [&](auto... counts) { (pass(counts), ...); };
  // The first counts are written out, so that their reciprocals are constants.
  if (any(goes_on)) pass_each(1.0F, 2.0F);
  if (any(goes_on)) pass_each(3.0F, 4.0F, 5.0F, 6.0F, 7.0F, 8.0F);
  for (int k = 9; any(goes_on); ++k) pass(static_cast<float>(k));
  return count;
}

/// A number for each of the draw's lanes.
template <class U, class A>
SPIKEVOTE_MATH auto for_each_lane_of(const Draw<U>& numbers, A value) {
  return select(fraction(numbers.cell) >= 0.0F, value, value);
}

/// NaN for a mean that is negative or NaN.
template <class U, class M>
SPIKEVOTE_MATH auto poisson(const Draw<U>& numbers, M any_mean) {
  const auto mean = for_each_lane_of(numbers, any_mean);
  const auto small = lesser<true>(any_mean, 10.0F);
  const auto count =
      by_inversion(numbers, small, mean < 10.0F, select(mean >= 0.0F, 0.0F, not_a_number()),
                   [&](auto probability, float k) { return probability * small * (1 / k); });
  if (!any(mean >= 10.0F)) return count;
  Draw<U> fresh = numbers;
  fresh.kept = nullptr;
  return select(mean >= 10.0F, large_poisson(fresh, select(mean >= 10.0F, mean, 10.0F)), count);
}

/// -log(1 - p), which is accurate for a tiny p too. Events at this rate give one or more with the
/// chance p.
template <class V>
SPIKEVOTE_MATH V hazard(V p) {
  return select(p < 0.0625F,
                p * polynomial(p, 1.0F, 1 / 2.0F, 1 / 3.0F, 1 / 4.0F, 1 / 5.0F, 1 / 6.0F),
                -log(1.0F - p));
}

/// For a mean of 10 or more, and a p of at most a half.
template <class U, class V>
SPIKEVOTE_RARE V large_binomial(Draw<U> numbers, V n, V p) {
  const V mean = n * p;
  // A binomial count is one of two Poisson counts whose sum is known.
  const auto log_weight = [&](V k) {
    return log_poisson_probability(k, mean) + log_poisson_probability(n - k, n - mean);
  };
  const V sd = square_root(mean * (1.0F - p));
  const V b = mul_add(sd, 2.53F, 1.15F);
  const V a = mul_add(b, 0.0248F, mul_add(p, 0.01F, -0.0873F));
  const V height = (2.83F + 5.1F / b) * sd;
  const V peak = log_weight(round_down(mean + p));
  return by_rejection(numbers, Hat<V>{a, b, height, mean, 0.5F}, [&](V k) {
    return select(k <= n, log_weight(lesser(k, n)) - peak, -infinity());
  });
}

/// The successes in n tries. n is rounded. It is NaN unless n is 0 or more and p is from 0 to 1.
template <class U, class N, class P>
SPIKEVOTE_MATH auto binomial(const Draw<U>& numbers, N any_n, P any_p) {
  const auto n = for_each_lane_of(numbers, nearest(any_n));
  const auto p = for_each_lane_of(numbers, any_p);
  const auto is_sound = both(both(n >= 0.0F, n < infinity()), both(p >= 0.0F, p <= 1 + 0x1p-22F));
  const auto rarer = greater<true>(lesser(p, 1.0F - p), 0.0F);
  const auto is_large = both(is_sound, n * rarer >= 10.0F);
  const auto odds = rarer / (1.0F - rarer);
  auto count = by_inversion(numbers, n * hazard(rarer), both(is_sound, n * rarer < 10.0F),
                            select(is_sound, 0.0F, not_a_number()), [&](auto probability, float k) {
                              return probability * (n - (k - 1)) * odds * (1 / k);
                            });
  if (any(is_large))
    count = select(
        is_large,
        large_binomial(numbers, select(is_large, n, 20.0F), select(is_large, rarer, 0.5F)), count);
  return select(p > 0.5F, n - count, count);
}

}  // namespace spikevote::numerics
// NOLINTEND(misc-redundant-expression)
