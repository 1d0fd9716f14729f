#pragma once

// A model as it is written. Names point into its Source.

#include <array>
#include <optional>

#include "language/syntax/source.hpp"
#include "language/syntax/units.hpp"

namespace spikevote::language::syntax {

struct Name {
  std::string_view text;
  Offset at = 0;
};

struct Expression {
  enum class Kind : std::uint8_t {
    number,     ///< With `unit`.
    text,       ///< `name`, in quotes.
    name,       ///< `group.name[operands]`, of which the group and the indices may be absent.
    call,       ///< `name(operands)`
    reduction,  ///< `name(operand for group if operand)`
    prefix,     ///< `name` is "-", "+" or "not".
    chain,      ///< Operands with `operators` of one precedence between them.
    choice,     ///< `a if c else b if d else e` has the operands a, c, b, d, e.
  };

  Kind kind = Kind::number;
  Offset at = 0;
  Name name;
  Name group;
  bool outgoing = false;
  double number = 0;
  Unit unit;
  std::vector<Expression> operands;
  std::vector<Name> operators;
};

struct Declaration {
  enum class Kind : std::uint8_t {
    parameter,
    table,
    constant,
    state,
    trial_state,
    where,
    connect,
    members,
    delay,
    integrator
  };

  Kind kind = Kind::parameter;
  Name name;  ///< For `where` and `delay`, that word.
  Expression value;
  std::string_view path;
  std::string_view comment;
  Name choice;  ///< An integrator's name, or the word after the number in a `connect`.
  bool is_precise = false;
  bool holds_events = false;  ///< Of a table.
  bool with_repeats = false;
  std::array<Name, 2> columns{{{"pre"}, {"post"}}};  ///< Of an edge list.
};

struct Group {
  enum class Kind : std::uint8_t { shared, population, synapses };

  Kind kind = Kind::shared;
  Name name;
  Name from;
  Name to;
  Name like;
  std::vector<Declaration> declarations;
};

struct Statement {
  enum class Kind : std::uint8_t {
    assignment,  ///< `name operation value`
    derivative,  ///< `name' = value`
    let,
    branches,   ///< Its body is arms.
    arm,        ///< With `condition`, unless it is the `else`.
    block,      ///< For each of `groups`.
    assertion,  ///< Of `condition`.
    run,        ///< For the time `value`, until `condition`.
    repeat,
    abandon,  ///< If `condition`.
    measure,  ///< `value` in `unit`, when `condition`.
  };

  Kind kind = Kind::assignment;
  Offset at = 0;
  Name name;
  Name operation;
  std::vector<Name> groups;
  std::optional<Expression> value;
  std::optional<Expression> condition;
  std::optional<Unit> unit;
  std::string_view comment;
  std::vector<Statement> body;
};

struct Function {
  Name name;
  std::vector<Name> arguments;
  Expression value;
};

struct Model {
  std::vector<Group> groups;
  std::vector<Function> functions;
  Expression step_length;
  std::vector<Statement> step;
  std::vector<Statement> trial;
  std::string digest;  ///< Of all but its comments and spacing.
};

/// Throws InputError.
Model parse(const Source& source);

}  // namespace spikevote::language::syntax
