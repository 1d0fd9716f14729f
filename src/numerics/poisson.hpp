#pragma once

// Poisson counts, from one member's random numbers at one place and moment.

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

/// By transformed rejection (Hörmann 1993), for a mean of 10 or more.
template <class U, class V>
SPIKEVOTE_RARE V large_poisson(Draw<U> numbers, V mean) {
  const V b = mul_add(square_root(mean), 2.53F, 0.931F);
  const V a = mul_add(b, 0.02483F, -0.059F);
  const V height = 1.1239F + 1.1328F / (b - 3.4F);
  const V whole = round_down(mean);
  V count = select(mean < infinity(), -1.0F, mean);
  for (Word lot = 3; lot < 64 && any(count < 0.0F); ++lot) {
    const Words<U> four = numbers.words(lot);
    const V u = fraction(four.first) - (0.5F - 0x1p-25F);
    const V v = mul_add(to_float(four.second >> 1U), 0x1p-31F, 0x1p-32F);
    const V margin = 0.5F - magnitude(u);
    const V k = whole + round_down(mul_add(2.0F * a / margin + b, u, mean - whole + 0.43F));
    const auto fits = log(v * height / (a / (margin * margin) + b)) <=
                      log_poisson_probability(greater<true>(k, 0.0F), mean);
    count = select(both(count < 0.0F, fits), k, count);
  }
  return select(count < 0.0F, whole, count);
}

/// NaN for a mean that is negative or NaN. A small mean takes the count by inversion, from the top:
/// it is the number of counts whose chance of being passed is above a uniform number.
template <class U, class M>
SPIKEVOTE_MATH auto poisson(const Draw<U>& numbers, M any_mean) {
  const auto u = fraction(numbers.word()) + 0x1p-25F;
  const auto mean = select(u > 0.0F, any_mean, any_mean);
  const auto small = lesser<true>(any_mean, 10.0F);
  auto probability = exp(-small);
  auto beyond = small * exprel(-small);
  auto goes_on = both(chance(numbers, beyond), mean < 10.0F);
  auto count = select(mean >= 0.0F, 0.0F, not_a_number());
  for (float k = 1; any(goes_on); k += 1) {  // NOLINT(*-float-loop-counter): it is whole
    count = select(goes_on, k, count);
    probability = probability * small * (1 / k);
    beyond = beyond - probability;
    goes_on = both(goes_on, both(u < beyond, probability > 0x1p-24F));
  }
  if (!any(mean >= 10.0F)) return count;
  Draw<U> fresh = numbers;
  fresh.kept = nullptr;
  return select(mean >= 10.0F, large_poisson(fresh, select(mean >= 10.0F, mean, 10.0F)), count);
}

}  // namespace spikevote::numerics
// NOLINTEND(misc-redundant-expression)
