#pragma once

// The exact step of a linear system. If x' = f(x) = A x + b, then after a time h, x has grown by
// P f(x), where P = h (I + A h / 2! + (A h)^2 / 3! + ...) is the system's propagator.
//
// The series needs no eigenvalues, so equal, zero and complex ones are no special cases. It uses
// only sums and products of doubles, which every machine rounds alike.

#include "numerics/scalar.hpp"

namespace spikevote::numerics {

/// to = scale a b + diagonal I, for n by n matrices.
SPIKEVOTE_RARE void multiply_matrices(int n, double* to, const double* a, const double* b,
                                      double scale, double diagonal) {
  for (int k = 0; k < n * n; ++k) {
    double sum = 0;
    for (int inner = 0; inner < n; ++inner) sum += a[k / n * n + inner] * b[inner * n + k % n];
    to[k] = scale * sum + (k / n == k % n ? diagonal : 0);
  }
}

/// Replaces A by P. Entry k of the matrix is entries[k * stride], row by row, and `work` has room
/// for three matrices.
SPIKEVOTE_RARE void to_propagator(int n, float* entries, int stride, float h, double* work) {
  double* growth = work;
  double* series = work + n * n;
  double* product = work + 2 * n * n;

  // The series is summed for a step so short that it converges at once, and that step is doubled.
  double norm = 0;
  for (int k = 0; k < n * n; ++k) norm += static_cast<double>(magnitude(entries[k * stride])) * h;
  double part = h;
  int doublings = 0;
  for (; norm > 0.25 && doublings < 300; ++doublings) norm /= 2, part /= 2;
  for (int k = 0; k < n * n; ++k) growth[k] = entries[k * stride] * part, series[k] = 0;
  for (int order = 13; order > 1; --order) {
    multiply_matrices(n, product, growth, series, 1.0 / order, 1);
    for (int k = 0; k < n * n; ++k) series[k] = product[k];
  }

  // From here on, `growth` is exp(A part) - I. Leaving I out keeps the digits of slow modes.
  multiply_matrices(n, product, growth, series, 1, 0);
  for (int k = 0; k < n * n; ++k) growth[k] = product[k];
  for (; doublings > 0; --doublings) {
    multiply_matrices(n, product, series, growth, 0.5, 0);
    for (int k = 0; k < n * n; ++k) series[k] += product[k];
    multiply_matrices(n, product, growth, growth, 1, 0);
    for (int k = 0; k < n * n; ++k) growth[k] = 2 * growth[k] + product[k];
  }
  for (int k = 0; k < n * n; ++k) {
    const double entry = series[k] * h;
    entries[k * stride] = entry < 0x1p-126 && entry > -0x1p-126 ? 0 : static_cast<float>(entry);
  }
}

/// The same for generated code, in which V is a float or a SIMD vector of members' floats. The last
/// of the entries is h.
template <int N, class V>
SPIKEVOTE_RARE void to_propagator(V* entries) {
  constexpr int lanes = sizeof(V) / sizeof(float);  // NOLINT(bugprone-sizeof-expression)
  double work[3 * N * N];
  auto* floats = reinterpret_cast<float*>(entries);
  for (int lane = 0; lane < lanes; ++lane)
    to_propagator(N, floats + lane, lanes, floats[N * N * lanes + lane], work);
}

}  // namespace spikevote::numerics
