#include <cmath>
#include <limits>
#include <random>

#include "kernels/fast_divide.cuh"
#include "tests/kernels/on_gpu.cuh"

namespace spikevote::testing {
namespace {

using FastDivide = OnGpu;

template <class T>
__global__ void divide_all(T* dividends, const T* divisors) {
  dividends[blockIdx.x] = fast_divide(dividends[blockIdx.x], divisors[blockIdx.x]);
}

template <class T>
std::vector<T> quotients(const std::vector<T>& a, const std::vector<T>& b) {
  thrust::device_vector<T> dividends(a);
  const thrust::device_vector<T> divisors(b);
  divide_all<<<a.size(), 1>>>(dividends.data().get(), divisors.data().get());
  return to_host(dividends);
}

template <class T>
T quotient(T a, T b) {
  return quotients<T>({a}, {b})[0];
}

/// Over the whole domain of divisors, with quotients near 1.
template <class T>
void expect_error_below(double bound, int lowest_exponent, int highest_exponent) {
  std::mt19937_64 generator(static_cast<unsigned>(highest_exponent));
  std::uniform_real_distribution<T> mantissa(1, 2);
  std::vector<T> a;
  std::vector<T> b;
  for (int k = 0; k < 200'000; ++k) {
    const int exponent = lowest_exponent + k % (highest_exponent - lowest_exponent);
    a.push_back(std::ldexp(mantissa(generator), exponent));
    b.push_back(std::ldexp(k % 3 == 0 ? -mantissa(generator) : mantissa(generator), exponent));
  }
  const auto found = quotients(a, b);
  for (std::size_t k = 0; k < a.size(); ++k) {
    ASSERT_LE(std::abs(found[k] / (static_cast<long double>(a[k]) / b[k]) - 1), bound)
        << a[k] << " / " << b[k];
  }
}

TEST_F(FastDivide, HasItsStatedError) {
  expect_error_below<float>(2.4e-7, -126, 126);
  expect_error_below<double>(1e-15, -1022, 1021);
}

TEST_F(FastDivide, FloatBehavesAsStatedAtTheEdges) {
  EXPECT_EQ(quotient(0.0F, 3.0F), 0);
  EXPECT_EQ(quotient(-1.0F, 0.0F), -INFINITY);
  EXPECT_EQ(quotient(1.0F, INFINITY), 0);
  EXPECT_EQ(quotient(INFINITY, 2.0F), INFINITY);
  EXPECT_TRUE(std::isnan(quotient(0.0F, 0.0F)));
  EXPECT_EQ(quotient(1e-20F, 1e-40F), INFINITY);
  EXPECT_EQ(quotient(1e-40F, 1e-20F), 0);
  EXPECT_EQ(quotient(0x1p127F, 0x1p127F), 0);
  EXPECT_TRUE(std::isnan(quotient(INFINITY, 0x1p127F)));
}

TEST_F(FastDivide, DoubleBehavesAsStatedAtTheEdges) {
  EXPECT_EQ(quotient(0.0, 3.0), 0);
  EXPECT_EQ(quotient(HUGE_VAL, 2.0), HUGE_VAL);
  EXPECT_EQ(quotient(1e-310, 1.0), 1e-310);
  EXPECT_EQ(quotient(0x1p1023, 0x1p1023), 0);
  for (const double divisor : {0.0, 1e-310, HUGE_VAL})
    EXPECT_FALSE(std::isfinite(quotient(1.0, divisor))) << divisor;
}

TEST(FastDivideOnHost, IsPlainDivision) {
  EXPECT_EQ(fast_divide(1.0F, 3.0F), 1.0F / 3.0F);
  EXPECT_EQ(fast_divide(1.0, 0.0), HUGE_VAL);
}

}  // namespace
}  // namespace spikevote::testing
