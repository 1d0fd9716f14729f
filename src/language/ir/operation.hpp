#pragma once

// The operations that a model's expressions are made of, and a table of their properties.

#include <cstdint>

#include "numerics/exact.hpp"
#include "numerics/formula.hpp"

namespace spikevote::language {

enum class Op : std::uint8_t {
  literal,
  parameter,
  integrator,  ///< The study's, as a number.
  rows,        ///< These four are facts of a table.
  columns,
  depth,
  has_gaps,
  heading,   ///< The column that Program::headings[id] names, or the place of its name among that
             ///< column's.
  is_shown,  ///< Whether the study records the variable `id`.
  has_old_wiring,  ///< Whether the network was first made under numerics 1, which tested every
                   ///< pair.
  learning,
  trial_number,
  steps,   ///< Finished in this trial.
  passes,  ///< Of `repeat`, begun in this trial.
  time,
  index,
  repeat,     ///< The synapses of the same pair before this one, in the group `id`.
  edge_row,   ///< This synapse's row in the table that the group `id` is made from.
  edge,       ///< That row's entry in a column.
  busy_step,  ///< These two are numerics::EventIndex's, for the table `id`.
  events,
  load,
  element,  ///< One cell's variable.
  entry,    ///< Of a table.
  total,    ///< A variable, folded over its population.
  past,     ///< Only in a compiler's plan: the ring `id`, at a row and a cell.
  lagged,   ///< The ring `id`. Its operands are a delay, the ring's head and rows, and the cell.

  // The checker writes these three, and the lowerings replace them.
  delayed,  ///< Its operand, as the synapses `id` see it.
  every,
  or_zero,  ///< A reduction's value, or 0 if its second operand counts no members.

  // The operands are the step, the passes, the cell, the presynaptic cell, the repeat, and the
  // arguments.
  uniform,
  normal,
  chance,
  poisson,
  binomial,
  frozen,    ///< Its operands are its arguments.
  shuffled,  ///< Its operands are its argument, the trial's number and whether it learns.

  exact,       ///< Its operand, worked out by numerics/exact.hpp and then rounded to a float.
  propagator,  ///< Entry `id` of numerics/propagator.hpp's matrix, from those of A and then h.
  formula,     ///< Program::formulas[id], of its operands.

  negate,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  power,
  mul_add,
  minimum,
  maximum,
  abs,
  floor,
  round,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tanh,
  atan2,
  exprel,
  select,
  less,
  less_equal,
  equal,
  logical_and,
  logical_or,
  logical_not,
  outgrows,  ///< Whether a is NaN, or more than twice as large as b.
};

/// Where a random number's own arguments start among its operands.
inline constexpr std::size_t first_argument = 5;

struct Operation {
  enum Trait : std::uint16_t {
    arithmetic = 1,  ///< apply() carries it out.
    pure = 2,        ///< Its operands, parameters and tables decide it.
    random = 4,
    truth = 8,            ///< It gives 1 or 0.
    costly = 16,          ///< It is worth moving out of a loop.
    jumps = 32,           ///< The last bit of an operand can change it by much.
    reads_variable = 64,  ///< The variable is `id`.
    held = 128,           ///< Within an equation, it keeps its value through the step.
    on_clock = 256,       ///< Times can be worked out exactly with it.
    reads_table = 512,    ///< The table is `id`.
  };

  const char* name;
  unsigned traits = 0;
  const char* code = "";  ///< Its function in src/numerics, or its sign in C++.
};

const Operation& operation(Op op);
inline bool has(Op op, Operation::Trait trait) { return (operation(op).traits & trait) != 0; }

/// Of an operation that has the trait `arithmetic`.
numerics::Arithmetic as_arithmetic(Op op);

/// The value of an arithmetic operation. Subnormals must be flushed on this thread.
float apply(Op op, float a, float b, float c);
/// The same in double. Sines and their like have only a float's precision.
numerics::exact::Number apply_exactly(Op op, numerics::exact::Number a, numerics::exact::Number b,
                                      numerics::exact::Number c);

}  // namespace spikevote::language
