#include "language/ir/operation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "numerics/doubles.hpp"
#include "numerics/elementary.hpp"

namespace spikevote::language {
namespace {

double in_double(Op op, double a, double b, double c) {
  const bool is_positive = a > 0 && std::isfinite(a);
  if (op == Op::exp) return numerics::double_exp(a);
  if (op == Op::sqrt) return std::sqrt(a);
  if (op == Op::log && is_positive) return numerics::double_log(a);
  if (op == Op::power && is_positive && std::isfinite(b))
    return numerics::double_exp(b * numerics::double_log(a));
  const auto single = [](double x) { return numerics::exact::rounded({x, 0}); };
  return apply(op, single(a), single(b), single(c));
}

}  // namespace

const Operation& operation(Op op) {
  using enum Operation::Trait;
  constexpr unsigned plain = arithmetic | pure;
  constexpr unsigned test = plain | on_clock | truth | jumps;
  // clang-format off
  static constexpr std::array<Operation, static_cast<int>(Op::outgrows) + 1> all{{
      {"literal",      pure},
      {"parameter",    pure},
      {"integrator",   pure},
      {"rows",         pure | reads_table},
      {"columns",      pure | reads_table},
      {"depth",        pure | reads_table},
      {"has_gaps",     pure | truth},
      {"heading",      pure},
      {"is_shown",     pure | truth},
      {"old_wiring",   truth},
      {"learning",     truth},
      {"trial_number"},
      {"steps"},
      {"passes"},
      {"time"},
      {"index"},
      {"repeat"},
      {"edge_row"},
      {"edge",         held},
      {"busy_step",    reads_table | held | jumps},
      {"events",       reads_table | held | jumps},
      {"load",         reads_variable},
      {"element",      reads_variable | held | jumps},
      {"entry",        pure | reads_table | held | jumps},
      {"total",        reads_variable | held | costly},
      {"past",         reads_variable},
      {"lagged",       reads_variable | held},
      {"delayed",      held},
      {"every",        held | truth},
      {"or_zero",      pure},
      {"uniform",      random | held},
      {"normal",       random | held},
      {"chance",       random | held | truth},
      {"poisson",      random | held},
      {"binomial",     random | held},
      {"frozen",       random | held | jumps | costly},
      {"shuffled",     random | held | jumps | costly},
      {"exact",        pure | held},
      {"propagator",   pure | held | costly},
      {"formula",      pure | jumps | costly},
      {"negate",       plain | on_clock,                  "-"},
      {"add",          plain | on_clock,                  "+"},
      {"subtract",     plain | on_clock,                  "-"},
      {"multiply",     plain | on_clock,                  "*"},
      {"divide",       plain | on_clock | costly,         "divide"},
      {"floor_divide", plain | on_clock | costly | jumps, "floor_divide"},
      {"remainder",    plain | on_clock | costly | jumps, "remainder"},
      {"power",        plain | costly,                    "power"},
      {"mul_add",      plain,                             "mul_add"},
      {"minimum",      plain | on_clock,                  "lesser"},
      {"maximum",      plain | on_clock,                  "greater"},
      {"abs",          plain | on_clock,                  "magnitude"},
      {"floor",        plain | on_clock | jumps,          "round_down"},
      {"round",        plain | on_clock | jumps,          "nearest"},
      {"sqrt",         plain | costly,                    "square_root"},
      {"exp",          plain | costly,                    "exp"},
      {"log",          plain | costly,                    "log"},
      {"sin",          plain | costly,                    "sin"},
      {"cos",          plain | costly,                    "cos"},
      {"tanh",         plain | costly,                    "tanh"},
      {"atan2",        plain | costly,                    "atan2"},
      {"exprel",       plain | costly,                    "exprel"},
      {"select",       plain | on_clock,                  "select"},
      {"less",         test,                              "<"},
      {"less_equal",   test,                              "<="},
      {"equal",        test,                              "=="},
      {"logical_and",  test,                              "both"},
      {"logical_or",   test,                              "either"},
      {"logical_not",  test},
      {"outgrows",     plain | truth,                     "outgrows"},
  }};
  // clang-format on
  return all[static_cast<int>(op)];
}

numerics::Arithmetic as_arithmetic(Op op) {
  constexpr int first = static_cast<int>(Op::negate);
  static_assert(static_cast<int>(Op::outgrows) - first ==
                static_cast<int>(numerics::Arithmetic::outgrows));
  if (op < Op::negate) throw std::logic_error("this operation needs a network");
  return static_cast<numerics::Arithmetic>(static_cast<int>(op) - first);
}

float apply(Op op, float a, float b, float c) {
  return numerics::calculate(as_arithmetic(op), a, b, c);
}

numerics::exact::Number apply_exactly(Op op, numerics::exact::Number a, numerics::exact::Number b,
                                      numerics::exact::Number c) {
  namespace exact = numerics::exact;
  // clang-format off
  switch (op) {
    case Op::negate:       return exact::negate(a);
    case Op::add:          return exact::add(a, b);
    case Op::subtract:     return exact::subtract(a, b);
    case Op::multiply:     return exact::multiply(a, b);
    case Op::divide:       return exact::divide(a, b);
    case Op::floor_divide: return exact::floor(exact::divide(a, b));
    case Op::remainder:    return exact::subtract(a, exact::multiply(b, exact::floor(exact::divide(a, b))));
    case Op::mul_add:      return exact::add(exact::multiply(a, b), c);
    case Op::minimum:      return exact::minimum(a, b);
    case Op::maximum:      return exact::maximum(a, b);
    case Op::abs:          return exact::abs(a);
    case Op::floor:        return exact::floor(a);
    case Op::round:        return exact::round(a);
    case Op::select:       return exact::select(a, b, c);
    case Op::less:         return exact::less(a, b);
    case Op::less_equal:   return exact::less_equal(a, b);
    case Op::equal:        return exact::equal(a, b);
    case Op::logical_and:  return exact::logical_and(a, b);
    case Op::logical_or:   return exact::logical_or(a, b);
    case Op::logical_not:  return exact::logical_not(a);
    default:               return exact::given(in_double(op, a.value, b.value, c.value));
  }
  // clang-format on
}

}  // namespace spikevote::language
