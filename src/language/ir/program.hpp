#pragma once

// The typed form of a model, from which every back end runs. It has no sizes or values of its own.
//
// The checker writes it close to the text, though a `let`, a reduction and a member's condition
// have each become a temporary variable. The lowerings of lower/lower.cpp then leave only
// assignments, reductions and control.

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "language/ir/graph.hpp"
#include "language/syntax/source.hpp"
#include "language/syntax/syntax.hpp"
#include "language/syntax/units.hpp"

namespace spikevote::language {

/// The furthest that a key's effect reaches.
enum class KeyUse : std::uint8_t { unread, constants, first_values, trials };

struct Parameter {
  std::string key;
  double fallback = 0;  ///< In `unit`.
  Unit unit;
  std::string meaning;
  bool counts_cells = false;
  KeyUse use = KeyUse::unread;
  int rows_of = none;  ///< A table with a row for each cell. Then the parameter is no key.
};
inline constexpr int dt_parameter = 0;

struct TableKey {
  std::string key;
  std::string path;  ///< Relative to the model.
  std::string meaning;
  Offset at = 0;
  bool holds_events = false;
  KeyUse use = KeyUse::unread;
  std::map<std::size_t, Offset>
      indices;  ///< How many the model gives it, each with a place where it does.
  bool is_read_by_number = false;  ///< Whether the model reads a column without naming it.
};

/// A function whose text is a key.
struct Formula {
  std::string key;
  std::vector<std::string> arguments;
  std::string text;
  std::string meaning;
  std::vector<float> code;  ///< Of that text, for numerics/formula.hpp.
};

/// Whether one of the usual mistakes was made at a place.
struct Remark {
  enum class Mistake : std::uint8_t { unread_name, unread_variable, unset_variable, lost_learning };

  Offset position;
  Mistake mistake;
  std::string warning;             ///< Empty if it wasn't.
  std::vector<std::string> names;  ///< It is no mistake if the study records one of these.
};

/// The states of a group of synapses that change under `if learning:`.
struct Plasticity {
  Offset at = 0;
  std::set<int> variables;
};

/// A column that the model names, as in `rates[k, "left"]`.
struct Heading {
  int table;
  std::string text;
  Offset at;
  bool holds_names = false;
  std::optional<std::string> name;  ///< One of those, as in `cells[i, "type"] == "motor"`.
};

/// How a group's synapses are chosen. numerics/wiring.hpp draws them.
struct Rule {
  enum class Kind : std::uint8_t {
    tested,  ///< Every pair is tried.
    each,    ///< Only before lowering.
    gaps,    ///< Only the pairs that a random walk along each row lands on are tried.
    one,     ///< Each presynaptic cell tries one target.
    inputs,
    outputs,
    pairs,
    table,
  };

  Kind kind = Kind::tested;
  bool with_repeats = false;
  int place = 0;  ///< Of its random numbers.
};

enum class Integrator : std::uint8_t { automatic, euler, exponential_euler, rk4 };
inline constexpr std::array integrator_names{"auto", "euler", "exponential_euler", "rk4"};

struct Group {
  enum class Kind : std::uint8_t { shared, population, synapses };

  [[nodiscard]] bool has_own_delays() const { return delay_ms != none && delay_steps != none; }
  /// Whether each pair has exactly one synapse.
  [[nodiscard]] bool is_complete() const { return where == none && count == none && table == none; }
  [[nodiscard]] bool has_repeats() const { return rule.with_repeats; }

  Kind kind = Kind::shared;
  std::string name;
  int cells = none;  ///< A population's parameter.
  int from = none;
  int to = none;
  int names = none;  ///< The heading under which a population's cells are named.

  bool sparse = false;  ///< Its synapses are held as a list.
  NodeId where = none;
  Rule rule;  ///< As it is written.
  NodeId count = none;
  int table = none;  ///< That it is made from, with the headings of its two ends.
  std::array<int, 2> ends{none, none};
  Offset wiring_at = 0;

  NodeId delay_ms = none;
  NodeId delay = none;  ///< In whole steps, if parameters decide it.
  // Otherwise each synapse has a delay of its own, and these are constants.
  int delay_steps = none;
  int delay_rows =
      none;  ///< The rows of its rings, which are one more than the longest delay has steps.
  int shortest_delay = none;
  Offset delay_at = 0;
  std::optional<Integrator> integrator;  ///< If it declares none, the study chooses.
  Offset at = 0;
};
/// The shared group of the values that stand outside every block.
inline constexpr int outer_group = 0;

struct Variable {
  /// How long its value lasts. An absent one is not needed in this variant of the model.
  enum class Kind : std::uint8_t { constant, state, trial_state, temporary, result, absent };
  enum class Role : std::uint8_t { helper, declared, let, shown_let, delay, spike_counter, mask };

  [[nodiscard]] bool is_declared() const { return role == Role::declared; }

  Kind kind = Kind::temporary;
  int group = outer_group;
  std::string name;
  Role role = Role::helper;
  /// If not `none`, the variable is needed only under this switch, and otherwise reads as 0.
  NodeId needed_if = none;
  Dimensions dimensions;
  Unit unit;  ///< The one that its first value is written in.
  std::string meaning;
  int ring_of = none;  ///< The synapses for each step of whose delay it has a row.
  int ring_head =
      none;  ///< The variable that holds the row that is written next, which is the oldest.
  int ring_arrival = none;  ///< Under a common delay, the variable that holds a copy of that row.
  /// A condition on parameters, under which its small changes must add up. `none` for never.
  NodeId slow_if = none;
  bool is_precise = false;  ///< By its declaration.
  int carry = none;         ///< The variable that keeps the digits which this one has no room for.
  int owner = none;  ///< The synapses that declare it as a `pre` or `post` variable of its cells.
};

/// Something that can go wrong while a network runs.
struct Check {
  enum class Kind : std::uint8_t {
    count,  ///< Of steps or repeats.
    cell_index,
    row,
    column,
    layer,
    gap,  ///< In a table.
    event_cell,
    delay,
    assertion,
    non_finite,
    abandon,
  };

  Kind kind;
  Offset at = 0;
  int subject = none;  ///< The variable or table that is indexed, or the assertion's group.
};

struct Assignment {
  int variable = none;
  NodeId value = none;
};

struct Statement {
  enum class Kind : std::uint8_t {
    /// Evaluates `sets` for the members at which `condition` holds, then stores them. No member
    /// reads what another stores.
    assign,
    /// Folds the one value of `sets` over each cell's synapses of `group` at which `condition`
    /// holds.
    gather,
    /// Makes synapses by `rule`, where `condition` says how many each pair that is tried gets.
    /// `count`
    /// is the rule's number: of synapses, the chance in each of a pair's `slots`, or the one
    /// target.
    connect,
    /// Sorts a group's indices by the delays in `ring`, which are under `count`. Before lowering,
    /// `count` is the delay as it is written.
    order_delays,
    fill_ring,   ///< Puts the value of `sets` in every row of its variable.
    write_ring,  ///< Puts it in row `count`.
    read_ring,   ///< Sets the variable of `sets` to row `count` of `ring`.
    catch_up,    ///< Only in a compiler's plan: carries out what `group` has deferred.
    mark,        ///< Likewise: notes the cells at which `condition` holds, for an event list.
    send,        ///< Likewise: a `gather` that adds to row `count` of a ring.
    watch,       ///< Likewise: hands the variable that `count` loads to the host.
    post,        ///< Likewise: tells a team's other blocks of the spikes in row `count` of `ring`.
    tally,       ///< Likewise: adds the value of `sets` to its variable, where `condition` holds.
    /// Only before lowering: the values of `sets` are derivatives. If `count` is not `none`, it is
    /// the `every` that they stand under.
    equations,
    require,  ///< Only before lowering: `count` must hold wherever `condition` does.
    branch,
    stop,    ///< Ends the network's work if `condition` is not 0. That value goes to the host.
    run,     ///< At most `count` steps. Before each, `otherwise` runs and `condition` can stop it.
    repeat,  ///< Likewise for `body`. One with no `check` is a plan's own, and counts no passes.
  };

  /// Its own expressions, among which may be `none`.
  [[nodiscard]] std::vector<NodeId> roots() const;
  [[nodiscard]] bool is_loop() const { return kind == Kind::run || kind == Kind::repeat; }
  [[nodiscard]] bool is_control() const {
    return kind == Kind::branch || kind == Kind::stop || is_loop();
  }

  Kind kind = Kind::assign;
  Offset at = 0;
  int group = outer_group;
  std::vector<Assignment> sets;
  NodeId condition = none;
  NodeId count = none;
  Fold fold = Fold::sum;
  bool outgoing = false;
  int ring = none;
  int mask = none;              ///< In a plan, the variable that says which synapses exist.
  int check = none;             ///< Of a loop, a requirement or a stop.
  bool is_last_resort = false;  ///< A stop for a fault that mostly follows from another.
  NodeId length = none;         ///< A loop's steps or repeats before rounding, for estimates.
  bool integrates = false;      ///< It stands for equations, so each value is x plus an increment.
  bool is_rare = false;         ///< A branch that most networks never take.
  bool is_first_post = false;   ///< It has the spikes from before the trial.
  Rule rule;
  NodeId slots = none;
  std::vector<Statement> body;
  std::vector<Statement> otherwise;
};
using Statements = std::vector<Statement>;

struct Result {
  std::string name;
  Unit unit;
  std::string meaning;
  int value = none;
  int counts = none;   ///< A variable that is true if this trial's value counts.
  int rate_of = none;  ///< If it is no measure, the population whose firing it watches.
  Offset at = 0;       ///< Where that population fires.
};

/// Neighbouring equations, and how they are integrated unless a model or a study chooses.
struct System {
  enum class Method : std::uint8_t { exact, midpoint };

  Offset at = 0;
  int group = none;
  std::vector<std::pair<int, Method>> variables;
};

/// A chance or a mean in the step, which parameters alone decide.
struct FixedDraw {
  Op op;
  Offset at;
  NodeId value;
  NodeId is_drawn;  ///< As far as parameters tell.
};

struct Program {
  NodeId load(int variable, Reach side = on::cell);
  int add_variable(Variable variable);
  int add_check(Check check);
  /// Notes a condition on parameters that a variant of the model may settle, and returns it.
  NodeId add_switch(NodeId condition);
  /// The table that a node reads, or `none`.
  [[nodiscard]] int table_of(const Node& node) const;
  /// Whether a group's synapses are found by testing each pair once, and so could be a mask.
  [[nodiscard]] bool is_plainly_tested(int group) const;
  /// The one that its group declares, if any.
  [[nodiscard]] std::optional<Integrator> integrator_of(int variable) const {
    const Variable& own = variables[variable];
    return groups[own.owner == none ? own.group : own.owner].integrator;
  }

  /// Such as "feed.w".
  [[nodiscard]] std::string name_of(int variable) const;
  [[nodiscard]] const Group& group_of(int variable) const {
    return groups[variables[variable].group];
  }
  [[nodiscard]] std::array<Statements*, 5> sections() {
    return {&constants, &states, &trial_states, &step, &trial};
  }
  [[nodiscard]] std::array<const Statements*, 5> sections() const {
    return {&constants, &states, &trial_states, &step, &trial};
  }

  /// Where a constant, a state or a trial state gets its first value.
  [[nodiscard]] Statements& section_for(Variable::Kind kind) {
    return *sections().at(static_cast<int>(kind));
  }

  std::shared_ptr<const Source> source;
  std::shared_ptr<const syntax::Model> written;  ///< With its parts assembled.
  std::string digest;
  std::string variant;  ///< A letter for each switch. See lower/variant.hpp.
  Graph graph;
  std::vector<Parameter> parameters;
  std::vector<TableKey> tables;
  std::vector<Formula> formulas;
  std::set<std::string, std::less<>> absent_keys;  ///< Those of the parts that weren't chosen.
  std::vector<Heading> headings;
  std::vector<Group> groups;
  std::vector<Variable> variables;
  std::vector<Result> results;
  std::vector<Check> checks;
  std::vector<NodeId> switches;
  std::vector<System> systems;
  std::vector<FixedDraw> fixed_draws;
  /// Mistakes that keep a study from running, but not what it stored from being read.
  std::vector<std::string> objections;
  std::vector<Remark> remarks;
  std::map<int, Plasticity> plastic;  ///< By group.

  Statements constants;  ///< With the making of synapses. A phase runs all but that again.
  Statements states;
  Statements trial_states;
  Statements step;
  Statements trial;
};

/// Calls action(statement) for each, at any depth, and outer ones first.
template <class List, class Action>
void for_each_statement(List& statements, const Action& action) {
  for (auto& statement : statements) {
    action(statement);
    for_each_statement(statement.body, action);
    for_each_statement(statement.otherwise, action);
  }
}

/// Replaces each statement, at any depth and in the order of the text, by what
/// replace(statement, list) appends to the list. A statement comes after those within it.
void replace_statements(Statements& statements,
                        const std::function<void(Statement&, Statements&)>& replace);

/// Replaces each of the statement's own expressions, or every one of a program's.
void change_roots(Statement& statement, const std::function<NodeId(NodeId)>& change);
void change_roots(Program& program, const std::function<NodeId(NodeId)>& change);

/// Puts literals in place of some nodes, and leaves out the statements which that rules out.
void settle(Program& program, const std::map<NodeId, double>& known);

}  // namespace spikevote::language
