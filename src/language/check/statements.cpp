#include <fmt/format.h>

#include <algorithm>

#include "language/check/checker.hpp"

namespace spikevote::language {
namespace {

using Written = syntax::Statement::Kind;

/// A value up to this size is written out where it is used, if nothing can change it meanwhile.
constexpr int most_terms_written_out = 48;

}  // namespace

Statements Checker::nested_statements(const std::function<void()>& fill) {
  Statements list;
  Statements* outer = std::exchange(out_, &list);
  fill();
  out_ = outer;
  return list;
}

void Checker::statements(const std::vector<syntax::Statement>& list, Scope scope, NodeId guard) {
  for (auto line = list.begin(); line != list.end();) {
    // A system starts and ends with an equation, and may have lets between.
    auto after = line;
    for (auto next = line; line->kind == Written::derivative && next != list.end(); ++next) {
      if (next->kind != Written::derivative && next->kind != Written::let) break;
      if (next->kind == Written::derivative) after = next + 1;
    }
    if (after == line) {
      statement(*line++, scope, guard);
    } else {
      equations({std::exchange(line, after), after}, scope, guard);
    }
  }
  for (const syntax::Statement& line : list) {
    if (line.kind == Written::let) lets_.erase(key_of(line.name));
  }
}

void Checker::statement(const syntax::Statement& text, Scope scope, NodeId guard) {
  spend(text.at);
  usage_.place.setting = none;
  usage_.place.is_measure = text.kind == Written::measure;
  if (text.kind >= Written::run && section_ != Section::trial)
    fail(text.at, "this can stand only in the trial, not in the step");
  switch (text.kind) {
    case Written::block:
      for (const Name name : text.groups) {
        const int group = group_named(name);
        find_side_blocks(text.body);
        statements(text.body, {group, group}, none);
      }
      return;
    case Written::side:
      return side_block(text, scope, guard);
    case Written::branches:
      return arms(text.body, scope, guard, 0);
    case Written::let:
      return let(text, scope, guard);
    case Written::run:
    case Written::repeat:
      return loop(text);
    case Written::assertion:
    case Written::abandon:
      return requirement(text, scope, guard);
    case Written::measure:
      return measure(text);
    default:
      return assignment(text, scope, guard);
  }
}

Statements Checker::arm_body(const syntax::Statement& arm, NodeId condition, Scope scope,
                             NodeId guard) {
  const bool was_learning = usage_.place.is_learning;
  for (const NodeId part : graph_.conjuncts(condition))
    usage_.place.is_learning |= graph_[part].op == Op::learning;
  Statements body = nested_statements([&] { statements(arm.body, scope, guard); });
  usage_.place.is_learning = was_learning;
  return body;
}

/// An arm whose condition is the same for all members becomes a branch. Any other guards its
/// statements, and so does one far down a long chain, which would otherwise nest without bound.
void Checker::arms(std::span<const syntax::Statement> rest, Scope scope, NodeId guard, int nested) {
  const bool in_block = scope.group != outer_group;
  const auto branch = [&](const syntax::Statement& arm, NodeId condition, NodeId inner_guard) {
    Statements body = arm_body(arm, condition, scope, inner_guard);
    return Statement{.kind = Statement::Kind::branch,
                     .at = arm.at,
                     .condition = condition,
                     .body = std::move(body)};
  };
  const auto kept = [&](Offset at, NodeId value, NodeId among) {
    const Reach reach = graph_[value].reach;
    const bool stays = kind_of(scope.group) == Group::Kind::synapses && (reach & on::synapse) == 0;
    if (stays && graph_.terms(value) <= most_terms_written_out) return value;
    return builder(at).hold((reach & on::member) == 0 ? outer_group : scope.group, value,
                            "condition", among);
  };
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const syntax::Statement& arm = rest.front();
    usage_.place.setting = none;
    NodeId holds = arm.condition ? expression(*arm.condition, scope).node : none;
    if (holds != none && graph_[holds].members() == 0 && nested < 4) {
      Statement both_ways = branch(arm, holds, guard);
      both_ways.otherwise =
          nested_statements([&] { arms(rest.subspan(1), scope, guard, nested + 1); });
      return out_->push_back(std::move(both_ways));
    }
    const NodeId condition = holds;
    if (holds != none) holds = kept(arm.at, holds, guard);
    if (in_block) {
      std::ranges::move(arm_body(arm, condition, scope, graph_.both(guard, holds)),
                        std::back_inserter(*out_));
    } else {
      out_->push_back(branch(arm, graph_.both(graph_.both(guard, holds), graph_.literal(1)), none));
    }
    if (rest.size() == 1) return;
    guard = graph_.both(guard, graph_.make(Op::logical_not, holds));
    if (graph_.terms(guard) > most_terms_written_out) guard = kept(arm.at, guard, none);
  }
}

/// The variable that a statement sets. Until the next statement, reading it is no use of it.
int Checker::target(Name name, Scope scope) {
  const auto refuse = [&](std::string_view why) {
    fail(name.at, fmt::format("\"{}\" can't be changed: {}", name.text, why));
  };
  if (lets_.contains(key_of(name)))
    refuse("a let only names a value. Give the new value a let of its own");
  check_new_name(name);
  const auto known_here = symbols_[scope.group].find(name.text);
  const Symbol* found = side_symbol("", name.text, scope);
  if (found == nullptr && scope.synapses != none)
    refuse(fmt::format(R"(this block sets only what "{}" declares as a {} state)",
                       program_.groups[scope.synapses].name,
                       scope.side == syntax::Side::pre ? "pre" : "post"));
  if (found == nullptr && known_here == symbols_[scope.group].end()) {
    std::vector<std::string> known;
    for (const auto& [other, member] : symbols_[scope.group]) known.emplace_back(other);
    const std::string near = suggestion(name.text, known);
    fail(name.at,
         fmt::format(
             R"("{}" has no variable "{}"{})", program_.groups[scope.group].name, name.text,
             near.empty() ? ". Declare it as a state, or name the value with \"let\"" : near));
  }
  if (found == nullptr) found = &known_here->second;
  if (found->kind < syntax::Declaration::Kind::state)
    refuse("only a state or a trial state can, not a parameter, table or constant");
  usage_.place.setting = found->item;
  usage_.set(found->item, name.at, section_ == Section::step);
  if (usage_.place.is_learning && found->kind == syntax::Declaration::Kind::state &&
      kind_of(scope.group) == Group::Kind::synapses)
    program_.plastic.try_emplace(scope.group, Plasticity{name.at})
        .first->second.variables.insert(found->index);
  return found->index;
}

void Checker::assignment(const syntax::Statement& text, Scope scope, NodeId guard) {
  const int variable = target(text.name, scope);
  const Typed old{program_.load(variable), program_.variables[variable].dimensions};
  Typed value = expression(*text.value, scope);  // NOLINT(*-optional-access): the parser sets it
  const Name operation{text.operation.text.substr(0, 1), text.operation.at};
  if (operation.text != "=") value = binary(operation, old, value);
  if (!value.fits_any && !(value.dimensions == old.dimensions)) {
    fail(text.operation.at,
         fmt::format("can't store {} in \"{}\", which holds {}{}", value.dimensions.text(),
                     text.name.text, old.dimensions.text(),
                     old.dimensions.none()
                         ? ". A variable has the unit of its first value, such as 0 mV"
                         : ""));
  }
  builder(text.at).assign(variable, value.node, guard);
}

void Checker::let(const syntax::Statement& text, Scope scope, NodeId guard) {
  check_new_name(text.name);
  const bool hides = symbols_[scope.group].contains(text.name.text) ||
                     side_symbol("", text.name.text, scope) != nullptr;
  if (lets_.contains(key_of(text.name)) || (hides && context_of(text.name.at) == 0))
    fail(text.name.at,
         fmt::format("this let would hide another \"{}\". Choose a new name", text.name.text));
  Typed value = expression(*text.value, scope);  // NOLINT(*-optional-access): the parser sets it
  const NodeId definition = value.node;
  const Reach reach = graph_[definition].reach;
  const bool stays = reach == 0 || (kind_of(scope.group) == Group::Kind::synapses &&
                                    (reach & on::synapse) == 0 && !can_change_in_block(definition));
  if (!stays || graph_.terms(definition) > most_terms_written_out) {
    value.node = builder(text.at).hold((reach & on::member) == 0 ? outer_group : scope.group,
                                       definition, std::string(text.name.text), guard);
    program_.variables[graph_[value.node].id].role = Variable::Role::let;
  }
  Let& own = lets_[key_of(text.name)] = {
      {value.node, value.dimensions, text.is_argument && value.fits_any}, scope.group};
  if (text.is_argument) return;
  own.item = usage_.declare(
      {Usage::Kind::let, text.name,
       fmt::format("{}.{}", program_.groups[scope.block].name, text.name.text), scope.block});
  if (section_ == Section::step && kind_of(scope.block) != Group::Kind::synapses && !hides)
    show(text, value, scope, guard);
}

/// A study can record a `let` by step. It then gets a variable, which is NaN unless the step
/// reaches it.
void Checker::show(const syntax::Statement& let, const Typed& value, Scope scope, NodeId guard) {
  const auto [known, is_new] =
      shown_lets_.try_emplace({scope.group, let.name.text}, program_.variables.size());
  if (is_new) {
    program_.add_variable(
        {.group = scope.group,
         .name = std::string(let.name.text),
         .role = Variable::Role::shown_let,
         .needed_if = program_.add_switch(graph_.add({.op = Op::is_shown, .id = known->second})),
         .dimensions = value.dimensions,
         .unit = {value.dimensions.unit(), 0, value.dimensions}});
  }
  if (program_.variables[known->second].dimensions == value.dimensions)
    builder(let.at).assign(known->second, value.node, guard);
}

// NOLINTBEGIN(*-optional-access): the parser sets the values
void Checker::loop(const syntax::Statement& text) {
  const bool runs = text.kind == Written::run;
  Statement result{runs ? Statement::Kind::run : Statement::Kind::repeat, text.at};
  result.check = program_.add_check({Check::Kind::count, text.at});
  result.count =
      runs ? time_of(*text.value, {})
           : graph_.make(Op::round, plain(*text.value, expression(*text.value, {}), "a count"));
  if (text.condition)
    result.otherwise =
        nested_statements([&] { result.condition = expression(*text.condition, {}).node; });
  result.body = nested_statements([&] { statements(text.body, {}, none); });
  usage_.go_on();
  out_->push_back(std::move(result));
}

void Checker::measure(const syntax::Statement& text) {
  const std::string name(text.name.text);
  check_new_name(text.name);
  if (&text < model_.trial.data() || &text >= model_.trial.data() + model_.trial.size())
    fail(text.at,
         R"(a measure can't stand under "if" or "repeat". Give it a condition with "when")");
  if (!measures_.insert(text.name.text).second)
    fail(text.name.at, fmt::format("there is already a measure \"{}\"", name));
  for (const char* taken : {"block", "learning_trials", "learning_trial", "non_finite"}) {
    if (name == taken)
      fail(text.name.at, fmt::format("the results use the name \"{}\". Choose another", name));
  }
  const Typed value = expression(*text.value, {});
  const Unit unit = text.unit.value_or(Unit());
  if (!value.fits_any && !(value.dimensions == unit.dimensions)) {
    fail(text.value->at,
         text.unit
             ? fmt::format("can't give {} in {}", value.dimensions.text(), unit.name)
             : fmt::format("this measure needs a unit: add \"in {}\"", value.dimensions.unit()));
  }
  const NodeId counts = text.condition ? expression(*text.condition, {}).node : graph_.literal(1);
  const Result& result = program_.results.emplace_back(
      Result{name, unit, std::string(text.comment),
             program_.add_variable({.kind = Variable::Kind::result, .name = name}),
             program_.add_variable({.kind = Variable::Kind::result, .name = name + " counts"})});
  out_->push_back({Statement::Kind::assign,
                   text.at,
                   outer_group,
                   {{result.value, value.node}, {result.counts, counts}}});
}

void Checker::requirement(const syntax::Statement& text, Scope scope, NodeId guard) {
  using Kind = Statement::Kind;
  const NodeId condition = expression(*text.condition, scope).node;
  if (text.kind == Written::assertion) {
    return out_->push_back(
        {.kind = Kind::require,
         .at = text.at,
         .group = scope.group,
         .condition = guard,
         .count = condition,
         .check = program_.add_check({Check::Kind::assertion, text.at, scope.group})});
  }
  const Statement stop{.kind = Kind::stop,
                       .at = text.at,
                       .condition = graph_.literal(1),
                       .check = program_.add_check({Check::Kind::abandon, text.at})};
  out_->push_back({.kind = Kind::branch, .at = text.at, .condition = condition, .body = {stop}});
}

/// The lets among the lines come before the system, and so read the values from before the step.
void Checker::equations(std::span<const syntax::Statement> lines, Scope scope, NodeId guard) {
  if (section_ != Section::step) fail(lines.front().at, "an equation can stand only in the step");
  Statement system{Statement::Kind::equations, lines.front().at, scope.group, {}, guard};
  std::set<int> advanced;
  for (const syntax::Statement& line : lines) {
    if (line.kind == Written::let) {
      statement(line, scope, guard);
      continue;
    }
    const int variable = target(line.name, scope);
    if (!advanced.insert(variable).second)
      fail(line.at, fmt::format("\"{}\" has two equations in a row. Write their sum as one",
                                line.name.text));
    const Typed change = expression(*line.value, scope);
    const Dimensions wanted = program_.variables[variable].dimensions / of_time;
    if (!change.fits_any && !(change.dimensions == wanted)) {
      fail(line.operation.at,
           fmt::format(
               "{}' is in {}, but this is {}{}{}", line.name.text, wanted.unit(),
               change.dimensions.none() ? "" : "in ", change.dimensions.text(),
               change.dimensions / of_time == wanted ? ". Divide it by a time constant" : ""));
    }
    system.sets.push_back({variable, change.node});
  }
  out_->push_back(std::move(system));
}
// NOLINTEND(*-optional-access)

}  // namespace spikevote::language
