#pragma once

// From syntax to the typed form: names, units, and what may stand where. Each file of this
// folder defines one part of the class.

#include <map>
#include <set>
#include <span>
#include <utility>

#include "language/check/mistakes.hpp"
#include "language/ir/builder.hpp"
#include "language/syntax/syntax.hpp"

namespace spikevote::language {

class Checker {
 public:
  Checker(const syntax::Model& model, Program& program)
      : model_(model), program_(program), graph_(program.graph) {}

  void check();

  /// Fills in only the groups and the keys.
  void name_groups();

  /// A formula's code. It leaves the program fit for nothing else.
  std::vector<float> encode(syntax::Function text);

 private:
  using Expression = syntax::Expression;
  using Name = syntax::Name;

  struct Typed {
    NodeId node = none;
    Dimensions dimensions;
    bool fits_any = false;  ///< A bare 0 does.
  };
  using Bindings = std::map<std::string_view, Typed>;

  struct Symbol {
    syntax::Declaration::Kind kind;
    int index = none;  ///< Of the parameter, table or variable. A variable has none until declared.
    int item = none;   ///< In `usage_`.
  };

  struct Let {
    Typed value;
    int group;  ///< Whose members have it.
    int item = none;
  };

  /// A let is seen only from its own context.
  static std::pair<Offset, std::string_view> key_of(Name let) {
    return {context_of(let.at), let.text};
  }

  enum class Section : std::uint8_t { constant, state, trial_state, wiring, step, trial };

  /// What an expression can see.
  struct Scope {
    int group = outer_group;  ///< Whose members it is evaluated for.
    int block = outer_group;  ///< The same, outside any reduction.
    bool reducing = false;
    const Bindings* arguments = nullptr;  ///< Within a function.
    Reach hidden_cells =
        0;                ///< Of a synapse's two, those that the number in a `connect` can't read.
    int synapses = none;  ///< Whose `pre:` or `post:` block this is.
    syntax::Side side = syntax::Side::neither;
  };

  // declarations.cpp
  void name_members(int group, const syntax::Group& text);
  void add_parameter(int group, const syntax::Declaration& declaration);
  void declare(int group, const syntax::Declaration& declaration);
  void declare_variable(int group, const syntax::Declaration& declaration);
  void declare_those_above(int group, const syntax::Declaration& declaration);
  Symbol& symbol_of(int group, const syntax::Declaration& declaration);
  void check_functions();
  void check_function(const syntax::Function& function, std::vector<std::string_view>& callers);
  void check_new_name(Name name) const;
  [[nodiscard]] int group_named(Name name) const;

  // wiring.cpp
  void declare_members(int group, const syntax::Declaration& declaration);
  void wire(int group);
  void connect(int group, const syntax::Declaration& declaration);
  void declare_delay(int group, const syntax::Declaration& declaration);
  [[nodiscard]] Statement connection(int group) const;

  // sides.cpp
  [[nodiscard]] Scope side_scope(int synapses, syntax::Side side) const;
  [[nodiscard]] const Symbol* side_symbol(std::string_view prefix, std::string_view name,
                                          Scope scope) const;
  void side_block(const syntax::Statement& text, Scope scope, NodeId guard);
  void find_side_blocks(const std::vector<syntax::Statement>& list);
  [[nodiscard]] bool can_change_in_block(NodeId value) const;

  // formulas.cpp
  void add_formula(int group, const syntax::Function& text);
  [[nodiscard]] int formula_called(const Expression& call, Scope scope) const;
  Typed formula(const Expression& call, int index, Scope scope);

  // tables.cpp
  [[nodiscard]] int table_named(const Expression& text, Scope scope, bool of_events) const;
  Typed entry(const Expression& text, int table, std::pair<int, Reach> cells, Scope scope);
  Typed own_row(const Expression& text, int table, std::pair<int, Reach> cells, Scope scope);
  Typed events(const Expression& text, int table, Scope scope);
  Typed table_function(const Expression& text, Scope scope);
  Typed name_test(const Expression& text, Scope scope);
  NodeId index(const Expression& text, Scope scope);
  int heading(Heading wanted);

  // statements.cpp
  void statements(const std::vector<syntax::Statement>& list, Scope scope, NodeId guard);
  void statement(const syntax::Statement& text, Scope scope, NodeId guard);
  void arms(std::span<const syntax::Statement> rest, Scope scope, NodeId guard, int nested);
  void assignment(const syntax::Statement& text, Scope scope, NodeId guard);
  void let(const syntax::Statement& text, Scope scope, NodeId guard);
  void show(const syntax::Statement& let, const Typed& value, Scope scope, NodeId guard);
  void loop(const syntax::Statement& text);
  void measure(const syntax::Statement& text);
  void requirement(const syntax::Statement& text, Scope scope, NodeId guard);
  void equations(std::span<const syntax::Statement> lines, Scope scope, NodeId guard);
  int target(Name name, Scope scope);
  Statements arm_body(const syntax::Statement& arm, NodeId condition, Scope scope, NodeId guard);
  [[nodiscard]] Builder builder(Offset at) const { return {program_, *out_, at}; }
  Statements nested_statements(const std::function<void()>& fill);

  // expressions.cpp
  Typed expression(const Expression& text, Scope scope);
  Typed chain(const Expression& text, Scope scope);
  Typed binary(Name operation, Typed left, Typed right);
  Typed power(Offset at, Typed base, Typed exponent);
  Typed choice(const Expression& text, Scope scope);
  Typed call(const Expression& text, Scope scope);
  Typed builtin_call(const Expression& text, const std::vector<Typed>& values, Scope scope);
  Typed composite(const Expression& text, const Typed& argument);
  Typed random(Op op, Offset at, Scope scope, std::initializer_list<NodeId> arguments = {});
  [[nodiscard]] static int place_named(const std::string& name);
  NodeId time_of(const Expression& duration, Scope scope);
  /// The dimensions of two values that must have the same.
  [[nodiscard]] Typed common(Offset at, std::string_view verb, const Typed& a,
                             const Typed& b) const;
  [[nodiscard]] NodeId plain(const Expression& text, const Typed& value,
                             std::string_view what) const;
  void check_arity(const Expression& call) const;

  // names.cpp
  Typed name(const Expression& text, Scope scope);
  std::optional<Typed> special_name(Name name, Scope scope);
  std::optional<Typed> let_named(Name name, Scope scope);
  Typed member(const Expression& text, const Symbol& found, int group, Reach side, Scope scope);

  [[nodiscard]] std::pair<int, Reach> owner(const Expression& text, Scope scope) const;
  [[nodiscard]] const Symbol& symbol(Name name, int group, bool bare) const;
  [[noreturn]] void unknown_name(Name name, int group, bool bare) const;
  void check_readable(Name name, const Symbol& found) const;

  // reductions.cpp
  Typed reduction(const Expression& text, Scope scope);
  [[nodiscard]] bool is_for_each_cell(const Expression& text, int over, Scope scope) const;
  NodeId count(const Builder::Over& over, Offset at);

  // time_indices.cpp
  void check_time_indices();

  // key_uses.cpp
  void note_key_uses();

  void spend(Offset at, int terms = 1);
  [[noreturn]] void fail(Offset at, std::string_view message) const {
    program_.source->fail(at, message);
  }
  [[nodiscard]] Group::Kind kind_of(int group) const { return program_.groups[group].kind; }

  const syntax::Model& model_;
  Program& program_;
  Graph& graph_;
  std::map<std::string_view, int> groups_;
  std::map<std::string_view, const syntax::Function*> functions_;
  std::set<std::string_view> sound_functions_;
  std::vector<std::vector<const syntax::Declaration*>> declarations_;  ///< For each group.
  std::vector<std::map<std::string_view, Symbol>> symbols_;
  std::map<std::tuple<int, syntax::Side, std::string_view>, Symbol> side_symbols_;
  std::map<std::pair<int, std::string_view>, int> formulas_;
  std::set<const syntax::Statement*> sides_to_come_;
  Usage usage_;
  std::vector<int> random_places_;
  int connected_ = 0;  ///< The groups below this one have their members.

  Section section_ = Section::constant;
  Statements* out_ = nullptr;
  std::map<std::pair<Offset, std::string_view>, Let> lets_;
  std::map<std::pair<int, std::string_view>, int> shown_lets_;  ///< Variables, by group and name.
  std::size_t group_start_ = 0;  ///< Of the group being declared, among the constants.
  const Expression* compared_with_name_ = nullptr;
  std::vector<Unit> units_seen_;  ///< In the declaration so far.
  int terms_ = 0;
  int depth_ = 0;
  std::set<std::string_view> measures_;
};

/// The code for another text of a formula. Throws InputError.
std::vector<float> encode_formula(const Program& program, const Formula& formula,
                                  std::string_view text);

}  // namespace spikevote::language
