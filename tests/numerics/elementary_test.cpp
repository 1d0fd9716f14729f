#include "numerics/elementary.hpp"

#include <Random123/philox.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "numerics/flush_subnormals.hpp"
#include "numerics/philox.hpp"

namespace spikevote::numerics {
namespace {

/// Infinite if only one is NaN or infinite. Where floats end, the truth may be rounded or flushed.
double ulps(float found, double truth) {
  if (std::isnan(found) || std::isnan(truth))
    return std::isnan(found) == std::isnan(truth) ? 0 : HUGE_VAL;
  if (std::abs(truth) < 0x1.00001p-126 && std::abs(found) <= 0x1.00002p-126) return 0;
  const double end = 0x1p128;
  const double gap = std::clamp<double>(found, -end, end) - std::clamp(truth, -end, end);
  return std::abs(gap) / std::ldexp(1, std::clamp(std::ilogb(truth), -126, 127) - 23);
}

float flushed(float x) { return (to_bits(x) & 0x7f800000U) == 0 ? 0 : x; }

/// Goes through every 4,099th float, or every one with SPIKEVOTE_EVERY_FLOAT set.
template <class Ours, class Truth>
void expect_within(double bound, Ours ours, Truth truth) {
  const FlushSubnormals flushing;
  const Wide stride = std::getenv("SPIKEVOTE_EVERY_FLOAT") != nullptr ? 1 : 4099;
  std::pair<double, float> worst;
  const auto check = [&](float x) { worst = std::max(worst, {ulps(ours(x), truth(x)), x}); };
  for (Wide bits = 0; bits >> 32U == 0; bits += stride) check(flushed(from_bits(bits)));
  for (const float x :
       {infinity(), 0.0F, 1.0F, 3.4028235e38F, 88.72283F, 87.33654F, 252.89821F, 0x1.f37c8ap+95F}) {
    check(x);
    check(-x);
  }
  EXPECT_LE(worst.first, bound) << "at " << worst.second;
}

template <class Ours, class Truth>
void expect_pairs_within(double bound, Ours ours, Truth truth) {
  const FlushSubnormals flushing;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases every time
  const std::array special{0.0F,  1.0F,       -1.0F,       0.5F,          2.0F,
                           -3.0F, infinity(), -infinity(), not_a_number()};
  const auto next = [&] {
    const Word bits = random();
    const std::array kinds{flushed(from_bits(random())), to_float(random()) * 0x1p-28F,
                           nearest(to_float(random()) * 0x1p-26F),
                           special.at(random() % special.size())};
    return kinds.at(bits % 4) + 0.0F;
  };
  for (int k = 0; k < 500'000; ++k) {
    const float a = next();
    const float b = next();
    ASSERT_LE(ulps(ours(a, b), truth(a, b)), bound) << "at " << a << ", " << b;
  }
}

TEST(Elementary, DivisionByALiteralIsCorrectlyRounded) {
  for (const float b : {1.3F, -200.0F, 0.7F, 3.0F, 8.0F, 0x1.fffffep59F, 0x1.000002p-60F}) {
    SCOPED_TRACE(b);
    expect_within(
        0, [&](float a) { return divide_by_literal(a, b); }, [&](float a) { return a / b; });
  }
}

TEST(Elementary, Exp) {
  expect_within(1.5, exp<float>, [](double x) { return std::exp(x); });
}
TEST(Elementary, Log) {
  expect_within(1.5, log<float>, [](double x) { return std::log(x); });
}
TEST(Elementary, Sin) {
  expect_within(2, sin<float>, [](double x) { return std::sin(x); });
}
TEST(Elementary, Cos) {
  expect_within(2, cos<float>, [](double x) { return std::cos(x); });
}
TEST(Elementary, Tanh) {
  expect_within(3.5, tanh<float>, [](double x) { return std::tanh(x); });
}

TEST(Elementary, Exprel) {
  expect_within(3.5, exprel<float>,
                [](double x) { return x == 0 ? 1 : std::expm1(x) / std::min(x, 1e300); });
}

TEST(Elementary, Atan2) {
  expect_pairs_within(3.5, atan2<float, float>,
                      [](double y, double x) { return std::atan2(y, x); });
}

TEST(Elementary, PowerIsExactWhereItCanBe) {
  expect_pairs_within(0.51, power<float, float>, [](double x, double y) { return std::pow(x, y); });
  for (int k = 0; k <= 15; ++k) EXPECT_EQ(power(3.0F, static_cast<float>(k)), std::pow(3, k));
}

TEST(Elementary, RemainderIsPythons) {
  expect_pairs_within(0.5, remainder<float, float>, [](double a, double b) {
    const double rest = std::fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
  });
  EXPECT_EQ(floor_divide(16777215.0F, 3.0F), 5592405);
  EXPECT_EQ(floor_divide(-7.0F, 2.0F), -4);
  EXPECT_EQ(floor_divide(1.0F, 0.1F), 9);
}

TEST(Elementary, TheSignOfZeroCannotBeTold) {
  EXPECT_EQ(divide(1.0F, -0.0F), infinity());
  EXPECT_EQ(atan2(-0.0F, -1.0F), atan2(0.0F, -1.0F));
  EXPECT_EQ(power(-0.0F, -5.0F), infinity());
}

TEST(Philox, IsThePublishedGenerator) {
  const auto theirs = r123::Philox4x32_R<7>()({{1, 2, 3, 4}}, {{5, 6}});
  const Words<Word> ours = philox(Words<Word>{1, 2, 3, 4}, 5, 6);
  EXPECT_EQ((std::array{ours.first, ours.second, ours.third, ours.fourth}),
            (std::array{theirs[0], theirs[1], theirs[2], theirs[3]}));
}

TEST(Philox, ChanceResolvesProbabilitiesBelowItsFirst24Bits) {
  // Among the draws whose first 24 bits are 0, a quarter must fall under 2^-26.
  int open = 0;
  int under = 0;
  for (Word cell = 0; cell < 4000; ++cell) {
    const auto numbers = draw(Stream{1, 2}, 3, 0, 0, cell, 0U);
    const float first = uniform(numbers);
    EXPECT_FALSE(chance(numbers, first));
    if (first >= 0.125F) continue;
    ++open;
    under += chance(numbers, first + 0x1p-26F) ? 1 : 0;
  }
  EXPECT_NEAR(under, open / 4.0, 4 * std::sqrt(open * 3 / 16.0));
}

}  // namespace
}  // namespace spikevote::numerics
