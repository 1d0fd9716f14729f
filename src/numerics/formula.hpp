#pragma once

// Arithmetic that is chosen while running, for the interpreter and for a model's formulas.

#include "numerics/elementary.hpp"

namespace spikevote::numerics {

/// In the order of language::Op.
// clang-format off
enum class Arithmetic : unsigned char {
  negate, add, subtract, multiply, divide, floor_divide, remainder, power, mul_add, minimum, maximum,
  abs, floor, round, sqrt, exp, log, sin, cos, tanh, atan2, exprel, select, less, less_equal, equal,
  logical_and, logical_or, logical_not, outgrows, literal
};
// clang-format on

template <class V>
SPIKEVOTE_MATH V calculate(Arithmetic operation, V a, V b, V c) {
  const auto number = [](auto truth) { return select(truth, 1.0F, 0.0F); };
  // clang-format off
  switch (operation) {
    case Arithmetic::negate:       return -a;
    case Arithmetic::add:          return a + b;
    case Arithmetic::subtract:     return a - b;
    case Arithmetic::multiply:     return a * b;
    case Arithmetic::divide:       return divide(a, b);
    case Arithmetic::floor_divide: return floor_divide(a, b);
    case Arithmetic::remainder:    return remainder(a, b);
    case Arithmetic::power:        return power(a, b);
    case Arithmetic::mul_add:      return mul_add(a, b, c);
    case Arithmetic::minimum:      return lesser(a, b);
    case Arithmetic::maximum:      return greater(a, b);
    case Arithmetic::abs:          return magnitude(a);
    case Arithmetic::floor:        return round_down(a);
    case Arithmetic::round:        return nearest(a);
    case Arithmetic::sqrt:         return square_root(a);
    case Arithmetic::exp:          return exp(a);
    case Arithmetic::log:          return log(a);
    case Arithmetic::sin:          return sin(a);
    case Arithmetic::cos:          return cos(a);
    case Arithmetic::tanh:         return tanh(a);
    case Arithmetic::atan2:        return atan2(a, b);
    case Arithmetic::exprel:       return exprel(a);
    case Arithmetic::select:       return select(a != 0.0F, b, c);
    case Arithmetic::less:         return number(a < b);
    case Arithmetic::less_equal:   return number(a <= b);
    case Arithmetic::equal:        return number(a == b);
    case Arithmetic::logical_and:  return number(both(a != 0.0F, b != 0.0F));
    case Arithmetic::logical_or:   return number(either(a != 0.0F, b != 0.0F));
    case Arithmetic::logical_not:  return number(a == 0.0F);
    default:                       return number(outgrows(a, b));
  }
  // clang-format on
}

// A formula's values are its arguments, and then the result of each instruction. Its code is the
// number of instructions, the place of its result among those values, and two floats for each
// instruction: the operation with the places of two operands, and then a literal or a third place.
constexpr int formula_arguments = 16;
constexpr int formula_instructions = 64;
constexpr int formula_floats = 2 + 2 * formula_instructions;

SPIKEVOTE_MATH float instruction(Arithmetic operation, int a, int b) {
  return static_cast<float>(static_cast<int>(operation) + 32 * (a + 128 * b));
}

/// `values` starts with the arguments, and has room for the rest.
template <class V>
SPIKEVOTE_RARE V run_formula(const float* code, V* values, int arguments) {
  for (int k = 0; k < static_cast<int>(code[0]); ++k) {
    const auto word = static_cast<int>(code[2 + 2 * k]);
    const float last = code[3 + 2 * k];
    const auto operation = static_cast<Arithmetic>(word % 32);
    values[arguments + k] = operation == Arithmetic::literal
                                ? last - V{}
                                : calculate(operation, values[word / 32 % 128], values[word / 4096],
                                            values[static_cast<int>(last)]);
  }
  return values[static_cast<int>(code[1])];
}

/// The arguments are floats or vectors.
template <class... A>
SPIKEVOTE_MATH auto formula(const float* code, A... arguments) {
  using V = decltype((0.0F + ... + arguments));
  V values[sizeof...(A) + formula_instructions];
  [[maybe_unused]] int count = 0;
  ((values[count++] = arguments - V{}), ...);
  return run_formula(code, values, sizeof...(A));
}

}  // namespace spikevote::numerics
