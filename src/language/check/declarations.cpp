#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "language/check/builtin_functions.hpp"
#include "language/check/checker.hpp"

namespace spikevote::language {

using Declared = syntax::Declaration::Kind;

void Checker::check() {
  program_.digest = model_.digest;
  name_groups();
  check_functions();
  for (connected_ = outer_group + 1; connected_ < std::ssize(program_.groups); ++connected_) {
    wire(connected_);
    for (const syntax::Declaration* declaration : declarations_[connected_])
      declare(connected_, *declaration);
  }

  section_ = Section::step;
  program_.step = nested_statements([&] { statements(model_.step, {}, none); });
  for (const auto& [name, variable] : shown_lets_)
    program_.step.insert(
        program_.step.begin(),
        {Statement::Kind::assign, 0, name.first, {{variable, graph_.literal(std::nan(""))}}});
  section_ = Section::trial;
  program_.trial = nested_statements([&] { statements(model_.trial, {}, none); });
  check_time_indices();
  note_key_uses();
  program_.remarks = usage_.remarks(*program_.source);
}

void Checker::spend(Offset at, int terms) {
  terms_ += terms;
  if (terms_ <= most::terms) return;
  fail(at, fmt::format("the model is over the limit of {} terms, once its functions are expanded",
                       most::terms));
}

void Checker::check_new_name(Name name) const {
  for (const char* taken : {"i", "t", "dt", "pi", "learning", "trial_number"}) {
    if (name.text != taken) continue;
    fail(name.at, fmt::format("\"{}\" has a meaning in every model. Choose another name", taken));
  }
}

int Checker::group_named(Name name) const {
  if (const auto found = groups_.find(name.text); found != groups_.end()) return found->second;
  std::vector<std::string> known;
  for (const syntax::Group& group : model_.groups) known.emplace_back(group.name.text);
  if (std::ranges::count(known, name.text) > 0)
    fail(name.at, fmt::format("\"{}\" must be declared above this line", name.text));
  fail(name.at, fmt::format("there is no group \"{}\"{}", name.text, suggestion(name.text, known)));
}

void Checker::name_groups() {
  const Expression& length = model_.step_length;
  const double dt_ms = length.unit.held(length.number);
  if (!(length.unit.dimensions == of_time) || dt_ms < 1e-30 || dt_ms > 1e30)
    fail(length.at, "a step's length must be a positive time, such as 0.1 ms");
  program_.parameters.push_back({"trial.dt_ms", dt_ms, *find_unit("ms"), "time step"});
  const std::set<std::string_view> study_words{
      "pre",   "post",   "model", "extends",  "format", "seed",     "runs", "protocol",
      "sweep", "record", "phase", "numerics", "start",  "analysis", "plot", "store"};
  program_.groups.emplace_back();
  declarations_.resize(model_.groups.size() + 1);
  symbols_.resize(declarations_.size());
  random_places_.resize(declarations_.size());
  for (const syntax::Group& text : model_.groups) {
    check_new_name(text.name);
    if (study_words.contains(text.name.text))
      fail(text.name.at,
           fmt::format("a group can't be called \"{}\": that name is taken", text.name.text));
    if (groups_.contains(text.name.text))
      fail(text.name.at, fmt::format("there is already a group \"{}\"", text.name.text));
    Group group{static_cast<Group::Kind>(text.kind), std::string(text.name.text)};
    group.at = text.name.at;
    const auto population = [&](Name name) {
      const int index = group_named(name);
      if (kind_of(index) != Group::Kind::population)
        fail(name.at, fmt::format("synapses join populations, and \"{}\" is not one", name.text));
      return index;
    };
    if (group.kind == Group::Kind::synapses) {
      group.from = population(text.from);
      group.to = population(text.to);
    }
    const auto index = static_cast<int>(program_.groups.size());
    program_.groups.push_back(std::move(group));
    name_members(index, text);
    groups_[text.name.text] = index;
  }
}

void Checker::name_members(int group, const syntax::Group& text) {
  auto& all = declarations_[group];
  for (const syntax::Declaration& declaration : text.declarations) {
    const Name name = declaration.name;
    check_new_name(name);
    if (std::set{Declared::where, Declared::connect, Declared::delay}.contains(declaration.kind) &&
        kind_of(group) != Group::Kind::synapses)
      fail(name.at, fmt::format(R"(only synapses can have "{}")",
                                declaration.kind == Declared::connect ? "connect" : name.text));
    if (declaration.kind == Declared::members && kind_of(group) != Group::Kind::population)
      fail(name.at, R"(only a population can have "members")");
    all.push_back(&declaration);
  }

  for (const syntax::Declaration* declaration : all) {
    if (declaration->kind >= Declared::where) continue;
    symbol_of(group, *declaration) = {declaration->kind};
    if (declaration->kind <= Declared::table) add_parameter(group, *declaration);
  }
  if (const auto members = std::ranges::find(all, Declared::members, &syntax::Declaration::kind);
      members != all.end())
    declare_members(group, **members);
  for (const syntax::Function& formula : text.formulas) add_formula(group, formula);
  if (kind_of(group) == Group::Kind::population && program_.groups[group].cells == none)
    fail(text.name.at, "a population needs its size, as in \"parameter cells = 100\"");
}

void Checker::add_parameter(int group, const syntax::Declaration& declaration) {
  std::string key = fmt::format("{}.{}", program_.groups[group].name, declaration.name.text);
  const std::string meaning(declaration.comment);
  int& index = symbols_[group][declaration.name.text].index;
  if (declaration.kind == Declared::table) {
    index = static_cast<int>(program_.tables.size());
    program_.tables.push_back({std::move(key), std::string(declaration.path), meaning,
                               declaration.name.at, declaration.holds_events});
    return;
  }
  const Expression& value = declaration.value;
  if (std::abs(value.number) > 1e30 || std::abs(value.unit.held(value.number)) > 3e38)
    fail(value.at, "a parameter's size can be at most 1e30");
  index = static_cast<int>(program_.parameters.size());
  const bool size = kind_of(group) == Group::Kind::population && declaration.name.text == "cells";
  program_.parameters.push_back({std::move(key), value.number + 0.0, value.unit, meaning, size});
  if (!size) {
    symbols_[group][declaration.name.text].item = usage_.declare(
        {Usage::Kind::parameter, declaration.name, program_.parameters.back().key, group});
    return;
  }
  if (!value.unit.name.empty() || value.number != std::floor(value.number) || value.number < 1 ||
      value.number > most::cells)
    fail(value.at,
         fmt::format("cells must be a whole number from 1 to the limit of {}", most::cells));
  program_.groups[group].cells = index;
}

void Checker::declare(int group, const syntax::Declaration& declaration) {
  if (declaration.kind == Declared::delay) {
    declare_delay(group, declaration);
  } else if (declaration.kind == Declared::integrator) {
    const auto [name, name_at] = declaration.choice;
    const auto* found = std::ranges::find(integrator_names, name);
    if (found == integrator_names.end())
      fail(name_at, fmt::format("the integrators are {}", fmt::join(integrator_names, ", ")));
    program_.groups[group].integrator = static_cast<Integrator>(found - integrator_names.begin());
  } else if (declaration.kind > Declared::table && declaration.kind < Declared::where) {
    declare_those_above(group, declaration);
    declare_variable(group, declaration);
  }
}

Checker::Symbol& Checker::symbol_of(int group, const syntax::Declaration& declaration) {
  return declaration.side == syntax::Side::neither
             ? symbols_[group][declaration.name.text]
             : side_symbols_[{group, declaration.side, declaration.name.text}];
}

/// A declaration that replaces a copied one has that one's place. If it reads a variable that
/// stands above it in the text but has no value yet, all such variables come first.
void Checker::declare_those_above(int group, const syntax::Declaration& declaration) {
  bool reads_ahead = false;
  for (std::vector pending{&declaration.value}; !pending.empty();) {
    const Expression& part = *pending.back();
    pending.pop_back();
    for (const Expression& operand : part.operands) pending.push_back(&operand);
    const auto found = symbols_[group].find(part.name.text);
    reads_ahead |= part.kind == Expression::Kind::name && part.group.text.empty() &&
                   found != symbols_[group].end() && found->second.index == none;
  }
  if (!reads_ahead) return;
  const Offset at = declaration.name.at;
  for (const syntax::Declaration* other : declarations_[group]) {
    const bool is_variable = other->kind > Declared::table && other->kind < Declared::where;
    if (is_variable && context_of(other->name.at) == context_of(at) && other->name.at < at)
      declare_variable(group, *other);
  }
}

void Checker::declare_variable(int group, const syntax::Declaration& declaration) {
  Symbol& own = symbol_of(group, declaration);
  if (own.index != none) return;
  const auto rank = static_cast<int>(declaration.kind) - static_cast<int>(Declared::constant);
  section_ = static_cast<Section>(rank);
  out_ = program_.sections().at(rank);
  units_seen_.clear();
  const bool has_side = declaration.side != syntax::Side::neither;
  const Scope scope = has_side ? side_scope(group, declaration.side) : Scope{group, group};
  std::string name(declaration.name.text);
  if (has_side) {
    name.insert(0, declaration.side == syntax::Side::pre ? "pre_" : "post_");
    if (symbols_[group].contains(name))
      fail(declaration.name.at,
           fmt::format(R"(records would call this "{}", which is taken)", name));
    name.insert(0, program_.groups[group].name + ".");
  }
  const Typed first = expression(declaration.value, scope);
  // In `40 nS + 15 nS * normal()`, that is nS. If none fits, it is the unit that values are held
  // in.
  const auto written = std::ranges::find(units_seen_, first.dimensions, &Unit::dimensions);
  const Unit unit = written == units_seen_.end() || first.dimensions.none()
                        ? Unit{first.dimensions.unit(), 0, first.dimensions}
                        : *written;
  const int variable = program_.add_variable({.kind = static_cast<Variable::Kind>(rank),
                                              .group = scope.group,
                                              .name = name,
                                              .role = Variable::Role::declared,
                                              .dimensions = first.dimensions,
                                              .unit = unit,
                                              .meaning = std::string(declaration.comment),
                                              .is_precise = declaration.is_precise,
                                              .owner = has_side ? group : none});
  own.index = variable;
  own.item = usage_.declare(
      {static_cast<Usage::Kind>(rank + 1), declaration.name, program_.name_of(variable), group,
       kind_of(scope.group) == Group::Kind::synapses, graph_[first.node].op == Op::literal});
  builder(declaration.name.at).assign(variable, first.node);
}

void Checker::check_functions() {
  for (const syntax::Function& function : model_.functions) {
    check_new_name(function.name);
    if (is_builtin_function(function.name.text) ||
        !functions_.emplace(function.name.text, &function).second)
      fail(function.name.at, fmt::format("there is already a function \"{}\"", function.name.text));
  }
  std::vector<std::string_view> callers;
  for (const syntax::Function& function : model_.functions) check_function(function, callers);
}

/// Its names are checked here, even if nothing calls it. Its units are checked at each call.
void Checker::check_function(const syntax::Function& function,
                             std::vector<std::string_view>& callers) {
  if (sound_functions_.contains(function.name.text)) return;
  std::set<std::string_view> known{"pi", "dt"};
  for (const Name argument : function.arguments) {
    check_new_name(argument);
    if (!known.insert(argument.text).second) fail(argument.at, "two arguments have this name");
  }
  callers.push_back(function.name.text);
  for (std::vector pending{&function.value}; !pending.empty();) {
    const Expression& part = *pending.back();
    pending.pop_back();
    for (const Expression& operand : part.operands) pending.push_back(&operand);
    const std::string_view name = part.name.text;
    const bool foreign =
        part.kind == Expression::Kind::name &&
        (!known.contains(name) || !part.group.text.empty() || !part.operands.empty());
    const bool impure =
        part.kind == Expression::Kind::call && reads_network(name) && !functions_.contains(name);
    if (foreign || impure || part.kind == Expression::Kind::reduction) {
      fail(part.at,
           "a function sees only its arguments, pi, dt and other functions, and isn't random. "
           "Pass this in as an argument" +
               (foreign ? suggestion(name, {known.begin(), known.end()}) : ""));
    }
    if (part.kind != Expression::Kind::call) continue;
    if (!part.group.text.empty())
      fail(part.at, fmt::format("a function has nothing before its name: write {}(...)", name));
    check_arity(part);
    if (std::ranges::count(callers, name) > 0)
      fail(part.at,
           fmt::format("\"{}\" would call itself, and a function can't be recursive", name));
    if (std::ssize(callers) > most::nesting)
      fail(part.at, fmt::format("this is over the limit of {} levels of nesting", most::nesting));
    if (functions_.contains(name)) check_function(*functions_.at(name), callers);
  }
  callers.pop_back();
  sound_functions_.insert(function.name.text);
}

}  // namespace spikevote::language
