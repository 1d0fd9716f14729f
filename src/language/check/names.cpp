#include <fmt/format.h>

#include <numbers>

#include <algorithm>
#include "language/check/checker.hpp"

namespace spikevote::language {

Checker::Typed Checker::name(const Expression& text, Scope scope) {
  const Name own = text.name;
  if (text.group.text.empty()) {
    std::optional<Typed> found = special_name(own, scope);
    if (scope.arguments != nullptr && !found) found = scope.arguments->at(own.text);
    if (!found) found = let_named(own, scope);
    if (found && !text.operands.empty())
      fail(own.at, fmt::format("\"{}\" takes no index", own.text));
    if (found) return *found;
  }
  const auto [group, side] = owner(text, scope);
  const Symbol* of_side = side_symbol(text.group.text, own.text, scope);
  const auto found = symbols_[group].find(own.text);
  const bool is_of_each_cell = of_side != nullptr || found == symbols_[group].end() ||
                               found->second.kind > syntax::Declaration::Kind::table ||
                               !text.operands.empty();
  if (!text.group.text.empty() && (side & scope.hidden_cells) != 0 && is_of_each_cell)
    fail(text.at, fmt::format("this number is used to draw the {0} cells, so it can't read them. "
                              "Put a condition on {0} under \"where\"",
                              text.group.text));
  if (side != 0 && own.text == "i" && text.operands.empty()) return {graph_.leaf(Op::index, side)};
  return member(text, of_side != nullptr ? *of_side : symbol(own, group, text.group.text.empty()),
                group, side, scope);
}

/// A def's lets and arguments hide its group's names, since it can't know them all.
std::optional<Checker::Typed> Checker::let_named(Name name, Scope scope) {
  const auto found = lets_.find(key_of(name));
  if (found == lets_.end()) return std::nullopt;
  const Let& let = found->second;
  const bool in_def = context_of(name.at) != 0;
  const bool is_common = graph_[let.value.node].members() == 0;
  if (scope.reducing && kind_of(scope.block) != Group::Kind::shared && !(in_def && is_common))
    return std::nullopt;
  if (!in_def && symbols_[scope.group].contains(name.text)) {
    fail(name.at, fmt::format(R"("{}" is both a let and a name of "{}". Rename the let)", name.text,
                              program_.groups[scope.group].name));
  }
  if (!is_common && scope.synapses != none && let.group != scope.group)
    fail(name.at,
         fmt::format(R"(each synapse has its own "{}", so a block for its cells can't read it)",
                     name.text));
  usage_.read(let.item);
  return let.value;
}

std::optional<Checker::Typed> Checker::special_name(Name name, Scope scope) {
  if (name.text == "pi") return Typed{graph_.literal(std::numbers::pi)};
  if (name.text == "dt") return Typed{graph_.parameter(dt_parameter), of_time};
  if (name.text == "i") {
    if (kind_of(scope.group) == Group::Kind::population)
      return Typed{graph_.leaf(Op::index, on::cell)};
    fail(name.at, kind_of(scope.group) == Group::Kind::synapses
                      ? "a synapse has two cells: write pre.i or post.i"
                      : "only a population's cells have an i");
  }
  if (name.text != "t" && name.text != "learning" && name.text != "trial_number")
    return std::nullopt;
  if (section_ != Section::trial_state && section_ < Section::step)
    fail(name.at,
         fmt::format("there is no {} when a network is made. Declare a trial state", name.text));
  if (name.text == "t") return Typed{graph_.leaf(Op::time), of_time};
  return Typed{graph_.leaf(name.text == "learning" ? Op::learning : Op::trial_number)};
}

/// The group that a name belongs to, and which of the current member's cells that is, if any.
std::pair<int, Reach> Checker::owner(const Expression& text, Scope scope) const {
  const std::string_view prefix = text.group.text;
  if (prefix.empty() && scope.synapses != none &&
      symbols_[scope.synapses].contains(text.name.text) &&
      side_symbol(prefix, text.name.text, scope) == nullptr)
    return {scope.synapses, 0};
  if (prefix.empty())
    return {scope.group, kind_of(scope.group) == Group::Kind::shared ? 0 : on::cell};
  if (prefix != "pre" && prefix != "post") return {group_named(text.group), 0};
  const Group& synapses = program_.groups[scope.group];
  if (scope.synapses != none)
    fail(text.at, "this block is for one cell at a time, so its names take no prefix");
  if (synapses.kind != Group::Kind::synapses)
    fail(text.at,
         fmt::format("only a synapse has a {0}, as in sum(w for feed if {0}.spike)", prefix));
  return prefix == "pre" ? std::pair(synapses.from, on::pre) : std::pair(synapses.to, on::cell);
}

const Checker::Symbol& Checker::symbol(Name name, int group, bool bare) const {
  const auto found = symbols_[group].find(name.text);
  if (found == symbols_[group].end()) unknown_name(name, group, bare);
  return found->second;
}

void Checker::unknown_name(Name name, int group, bool bare) const {
  const std::string_view text = name.text;
  const Group& own = program_.groups[group];
  const auto refuse = [&](const std::string& advice) {
    fail(name.at, own.name.empty() ? fmt::format("unknown name \"{}\"{}", text, advice)
                                   : fmt::format(R"("{}" has no "{}"{})", own.name, text, advice));
  };
  const auto has = [&](int other, std::string_view member) {
    return other != none && symbols_[other].contains(member);
  };
  for (const auto& [prefix, side] :
       {std::pair("pre", syntax::Side::pre), std::pair("post", syntax::Side::post)}) {
    if (bare && side_symbols_.contains({group, side, text}))
      refuse(fmt::format(". Write {}.{}", prefix, text));
  }
  std::vector<std::string> known;
  for (const auto& [other, found] : symbols_[group]) known.emplace_back(other);
  if (!bare) refuse(suggestion(text, known));

  if (lets_.contains(key_of(name)))
    refuse(". Within a reduction, only a shared block's lets can be seen");
  if (has(own.from, text) || has(own.to, text))
    refuse(fmt::format(". For a cell's, write {}.{}", has(own.from, text) ? "pre" : "post", text));
  for (const auto& [prefix, other] : {std::pair("pre", own.from), std::pair("post", own.to)}) {
    const std::string_view stem = text.substr(0, text.rfind('_'));
    if (text.ends_with(std::string("_") + prefix) && has(other, stem))
      refuse(fmt::format(". Write {}.{}", prefix, stem));
  }
  for (int other = 0; other < std::ssize(symbols_); ++other) {
    if (!has(other, text)) continue;
    const bool one_value = kind_of(other) == Group::Kind::shared ||
                           symbols_[other].at(text).kind <= syntax::Declaration::Kind::table;
    refuse(fmt::format(
        fmt::runtime(one_value ? ". Did you mean {0}.{1}?"
                               : ". It is \"{0}\"'s, so reduce it, as in sum({1} for {0})"),
        program_.groups[other].name, text));
  }
  if (find_unit(text) != nullptr)
    refuse(fmt::format(". A unit follows its number and a space, with no star, as in 10 {}", text));
  if (text == "True" || text == "False" || text == "true" || text == "false")
    refuse(". Write 1 for true and 0 for false");
  if (groups_.contains(text))
    refuse(fmt::format(". That is a group: name a value of it, as in {}.x", text));
  for (const auto& [key, let] : lets_) known.emplace_back(key.second);
  known.insert(known.end(), {"learning", "trial_number"});
  refuse(suggestion(text, known));
  std::abort();
}

void Checker::check_readable(Name name, const Symbol& found) const {
  using Kind = syntax::Declaration::Kind;
  const auto refuse = [&](std::string_view rule) {
    fail(name.at, fmt::format("\"{}\" is a {}, and {}", name.text,
                              std::array{"constant", "state", "trial state"}.at(
                                  static_cast<int>(found.kind) - static_cast<int>(Kind::constant)),
                              rule));
  };

  if (section_ == Section::wiring && found.kind != Kind::constant)
    refuse("the wiring is decided once, from parameters, tables and the cells' constants");
  if (section_ == Section::constant && found.kind != Kind::constant)
    refuse("a constant can't read a variable");
  if (section_ == Section::state && found.kind == Kind::trial_state)
    refuse("a state can't start from one");
  if (found.index != none) return;
  fail(name.at, fmt::format("\"{}\" has no value yet: {}", name.text,
                            section_ == Section::wiring
                                ? "the wiring reads only what is declared above its synapses"
                                : "a declaration reads only what is declared above it"));
}

Checker::Typed Checker::member(const Expression& text, const Symbol& found, int group, Reach side,
                               Scope scope) {
  using Kind = syntax::Declaration::Kind;
  const Name own = text.name;
  usage_.read(found.item);
  if (found.kind == Kind::table) return entry(text, found.index, {group, side}, scope);

  const bool indexable = found.kind != Kind::parameter &&
                         kind_of(group) == Group::Kind::population &&
                         (side == 0 || text.group.text.empty());
  if (text.operands.size() > (indexable ? 1 : 0))
    fail(own.at, fmt::format("\"{}\" takes {} index here", own.text, indexable ? "one" : "no"));
  const bool is_parameter = found.kind == Kind::parameter;
  if (!is_parameter) check_readable(own, found);
  const Unit unit =
      is_parameter ? program_.parameters[found.index].unit : program_.variables[found.index].unit;
  if (section_ < Section::wiring) units_seen_.push_back(unit);
  const Dimensions dimensions = unit.dimensions;
  if (is_parameter) return {graph_.parameter(found.index), dimensions};
  if (!text.operands.empty()) {
    return {graph_.add({.op = Op::element,
                        .operands = {index(text.operands[0], scope)},
                        .id = found.index,
                        .reach = graph_[program_.load(found.index)].reach & ~on::member,
                        .at = text.at}),
            dimensions};
  }
  if (side == 0 && kind_of(group) != Group::Kind::shared) {
    fail(text.at,
         fmt::format("each member of \"{0}\" has its own {1}. Reduce it, as in sum({1} for {0}){2}",
                     program_.groups[group].name, own.text,
                     indexable ? fmt::format(", or take one cell's, as in {}.{}[0]",
                                             text.group.text, own.text)
                               : ""));
  }
  const bool late = side == on::pre && section_ == Section::step && found.kind != Kind::constant &&
                    program_.groups[scope.group].delay_ms != none;
  const NodeId value = program_.load(found.index, side);
  return {late ? graph_.add({Op::delayed, {value}, scope.group}) : value, dimensions};
}

}  // namespace spikevote::language
