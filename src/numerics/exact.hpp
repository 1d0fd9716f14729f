#pragma once

// Arithmetic on times. 0.1 and 0.3 have no binary form, so even in double 3 * 0.1 is not 0.3. Each
// number here carries a bound on its error, and two numbers within their bounds count as equal.

#include "numerics/scalar.hpp"

namespace spikevote::numerics::exact {

struct Number {
  /// A truth has no error.
  SPIKEVOTE_MATH Number(bool truth) : value(truth ? 1 : 0), slack(0) {}
  SPIKEVOTE_MATH Number(double middle, double bound) : value(middle), slack(bound) {}

  double value;
  double slack;
};

SPIKEVOTE_MATH double size_of(double x) { return x < 0 ? -x : x; }

/// A number that a user wrote, or that parameters decide. Its slack covers later roundings too.
SPIKEVOTE_MATH Number given(double x) { return {x, size_of(x) < 1e300 ? size_of(x) * 0x1p-46 : 0}; }
/// Generated code is handed a double as the bits of two floats.
SPIKEVOTE_MATH Number given(float high, float low) {
  return given(double_from_bits(Wide{to_bits(high)} << 32U | to_bits(low)));
}
SPIKEVOTE_MATH Number time(int steps, double dt_ms) {
  return {steps * dt_ms, steps * dt_ms * 0x1p-46};
}

SPIKEVOTE_MATH float rounded(bool truth) { return truth ? 1 : 0; }
SPIKEVOTE_MATH float rounded(Number x) {
  return size_of(x.value) <= x.slack || size_of(x.value) < 0x1p-126 ? 0
                                                                    : static_cast<float>(x.value);
}

SPIKEVOTE_MATH Number negate(Number x) { return {-x.value, x.slack}; }
SPIKEVOTE_MATH Number abs(Number x) { return {size_of(x.value), x.slack}; }
SPIKEVOTE_MATH Number add(Number a, Number b) { return {a.value + b.value, a.slack + b.slack}; }
SPIKEVOTE_MATH Number subtract(Number a, Number b) { return add(a, negate(b)); }
SPIKEVOTE_MATH Number multiply(Number a, Number b) {
  const double slack = size_of(a.value) * b.slack + size_of(b.value) * a.slack;
  return {a.value * b.value, slack < 1e300 ? slack : 0};
}
SPIKEVOTE_MATH Number divide(Number a, Number b) {
  const double quotient = a.value / (b.value + 0.0);
  const double slack = (a.slack + size_of(quotient) * b.slack) / size_of(b.value);
  return {quotient, slack < 1e300 ? slack : 0};
}

SPIKEVOTE_MATH bool less(Number a, Number b) { return b.value - a.value > a.slack + b.slack; }
SPIKEVOTE_MATH bool less_equal(Number a, Number b) {
  return a.value <= b.value + (a.slack + b.slack);
}
SPIKEVOTE_MATH bool equal(Number a, Number b) { return less_equal(a, b) && less_equal(b, a); }
SPIKEVOTE_MATH bool logical_not(Number x) { return size_of(x.value) <= x.slack; }
SPIKEVOTE_MATH bool logical_and(Number a, Number b) { return !logical_not(a) && !logical_not(b); }
SPIKEVOTE_MATH bool logical_or(Number a, Number b) { return !logical_not(a) || !logical_not(b); }
SPIKEVOTE_MATH Number select(Number condition, Number yes, Number no) {
  return logical_not(condition) ? no : yes;
}
/// These two give NaN if either number is NaN.
SPIKEVOTE_MATH Number minimum(Number a, Number b) { return less(b, a) || !equal(b, b) ? b : a; }
SPIKEVOTE_MATH Number maximum(Number a, Number b) { return less(a, b) || !equal(b, b) ? b : a; }

SPIKEVOTE_MATH Number floor(Number x) { return {round_down(x.value + x.slack), 0}; }
/// A tie goes to the even number.
SPIKEVOTE_MATH Number round(Number x) {
  const Number raised{x.value + 0.5, x.slack};
  const Number whole = floor(raised);
  return equal(whole, raised) ? Number(2 * round_down(whole.value / 2), 0) : whole;
}

}  // namespace spikevote::numerics::exact
