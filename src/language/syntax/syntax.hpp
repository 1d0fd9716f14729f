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
    call,       ///< `group.name(operands)`, of which the group may be absent.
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

/// The cells of a group of synapses that a variable or a block is for.
enum class Side : std::uint8_t { neither, pre, post };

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
  Side side = Side::neither;
  std::array<Name, 2> columns{{{"pre"}, {"post"}}};  ///< Of an edge list.
};

struct Statement {
  enum class Kind : std::uint8_t {
    assignment,  ///< `name operation value`
    derivative,  ///< `name' = value`
    let,
    branches,   ///< Its body is arms.
    arm,        ///< With `condition`, unless it is the `else`.
    block,      ///< For each of `groups`.
    side,       ///< A `pre:` or `post:` block, as `name` says.
    call,       ///< `value` is that. None is left once the parts are assembled.
    assertion,  ///< Of `condition`.
    run,        ///< For the time `value`, until `condition`.
    repeat,
    abandon,  ///< If `condition`.
    measure,  ///< `value` in `unit`, when `condition`. Its name may have one of `groups` before it.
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
  bool is_argument = false;  ///< A let that stands for an argument of a `def`.
};

/// Or a formula.
struct Function {
  Name name;
  std::vector<Name> arguments;
  Expression value;
  std::string_view text;  ///< Of the value.
  std::string_view comment;
};

/// A `def`.
struct Definition {
  Name name;
  std::vector<Name> arguments;
  std::vector<Statement> body;
};

/// Or a template.
struct Group {
  enum class Kind : std::uint8_t { shared, population, synapses };

  Kind kind = Kind::shared;
  Name name;
  Name from;
  Name to;
  std::vector<Declaration> declarations;
  std::vector<Function> formulas;

  // These are gone once the parts are assembled.
  std::vector<Name> like;  ///< At most one, unless it `has_choice`.
  bool has_choice = false;
  std::vector<Name> with;
  std::vector<Definition> definitions;
  std::vector<Group> groups;  ///< Those that a template brings along.
  std::string digest;         ///< Of a template.
};

struct Use {
  Name name;
  bool is_library;
};

/// What one file has. Only a model's own needs a step and a trial.
struct Model {
  std::vector<Use> uses;
  std::vector<Group> templates;
  std::vector<Group> groups;
  std::vector<Function> functions;
  Expression step_length;
  std::vector<Statement> step;
  std::vector<Statement> trial;
  std::string digest;  ///< Of all but its comments and spacing.
  std::string functions_digest;
};

/// These two throw InputError.
Model parse(const Source& source, const SourceFile& file);
/// A file that has only an expression.
Expression parse_expression(const Source& source, const SourceFile& file);

}  // namespace spikevote::language::syntax
