#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "language/check/builtin_functions.hpp"
#include "language/check/checker.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spikevote::language {

Checker::Typed Checker::expression(const Expression& text, Scope scope) {
  using Kind = Expression::Kind;
  if (text.kind != Kind::chain) spend(text.at);
  if (text.kind == Kind::text)
    fail(text.at, R"(only a table's column has a name, as in rates[row, "left"])");
  // The parser bounds one expression's depth, but functions stack theirs up.
  if (++depth_ > 10 * most::nesting)
    fail(text.at, fmt::format("this is over the limit of {} levels of nesting", most::nesting));
  Typed result;
  if (text.kind == Kind::number) {
    const double value = text.unit.held(text.number);
    if (value > 3.4028235e38) fail(text.at, "this number is too large for float32");
    if (section_ < Section::wiring) units_seen_.push_back(text.unit);
    result = {graph_.literal(value), text.unit.dimensions, value == 0 && text.unit.name.empty()};
  } else if (text.kind == Kind::prefix) {
    result = expression(text.operands[0], scope);
    if (text.name.text == "-") result.node = graph_.make(Op::negate, result.node);
    if (text.name.text == "not") result = {graph_.make(Op::logical_not, result.node)};
  } else {
    const std::map<Kind, Typed (Checker::*)(const Expression&, Scope)> rules{
        {Kind::name, &Checker::name},
        {Kind::call, &Checker::call},
        {Kind::chain, &Checker::chain},
        {Kind::reduction, &Checker::reduction},
        {Kind::choice, &Checker::choice}};
    result = (this->*rules.at(text.kind))(text, scope);
  }
  --depth_;
  return result;
}

Checker::Typed Checker::common(Offset at, std::string_view verb, const Typed& a,
                               const Typed& b) const {
  if (a.fits_any || b.fits_any)
    return {none, a.fits_any && !(b.fits_any && b.dimensions.none()) ? b.dimensions : a.dimensions,
            a.fits_any && b.fits_any};
  if (a.dimensions == b.dimensions) return {none, a.dimensions};
  const Dimensions& quantity = a.dimensions.none() ? b.dimensions : a.dimensions;
  const bool bare = a.dimensions.none() || b.dimensions.none();
  fail(at, fmt::format("can't {} {} and {}{}", verb, a.dimensions.text(), b.dimensions.text(),
                       bare && find_unit(quantity.unit()) != nullptr
                           ? fmt::format(". Give the number its unit, as in 1 {}", quantity.unit())
                           : ""));
}

NodeId Checker::plain(const Expression& text, const Typed& value, std::string_view what) const {
  if (value.fits_any || value.dimensions.none()) return value.node;
  fail(
      text.at,
      fmt::format("{} must be a plain number, but this is in {}. Divide it by a value in that unit",
                  what, value.dimensions.unit()));
}

Checker::Typed Checker::chain(const Expression& text, Scope scope) {
  if (text.operands[0].kind == Expression::Kind::text ||
      text.operands[1].kind == Expression::Kind::text)
    return name_test(text, scope);
  Typed left = expression(text.operands[0], scope);
  const bool compares = text.operators[0].text.find_first_of("<>=") != std::string_view::npos;
  NodeId all_hold = none;
  for (std::size_t k = 0; k < text.operators.size(); ++k) {
    const Typed right = expression(text.operands[k + 1], scope);
    const Typed result = binary(text.operators[k], left, right);
    if (compares) all_hold = graph_.both(all_hold, result.node);
    left = compares ? right : result;
  }
  return compares ? Typed{all_hold} : left;
}

Checker::Typed Checker::binary(Name operation, Typed left, Typed right) {
  const std::string_view sign = operation.text;
  const auto make = [&](Op op) { return graph_.make(op, left.node, right.node); };
  if (sign == "and" || sign == "or") return {make(sign == "or" ? Op::logical_or : Op::logical_and)};
  if (sign == "**") return power(operation.at, left, right);
  if (sign == "*")
    return {make(Op::multiply), left.dimensions * right.dimensions,
            left.fits_any || right.fits_any};
  if (sign == "/") {
    return {graph_.add({.op = Op::divide,
                        .operands = {left.node, right.node},
                        .by_quantity = !right.dimensions.none()}),
            left.dimensions / right.dimensions, left.fits_any};
  }
  const std::map<std::string_view, std::pair<Op, const char*>> arithmetic{
      {"+", {Op::add, "add"}},
      {"-", {Op::subtract, "subtract"}},
      {"%", {Op::remainder, "take a remainder of"}},
      {"//", {Op::floor_divide, "take a whole quotient of"}}};
  if (const auto found = arithmetic.find(sign); found != arithmetic.end()) {
    Typed result = common(operation.at, found->second.second, left, right);
    result.node = make(found->second.first);
    return sign == "//" ? Typed{result.node} : result;
  }
  static_cast<void>(common(operation.at, "compare", left, right));
  if (sign[0] == '>') std::swap(left, right);
  if (sign == "!=") return {graph_.make(Op::logical_not, make(Op::equal))};
  if (sign == "==") return {make(Op::equal)};
  return {make(sign.size() == 1 ? Op::less : Op::less_equal)};
}

Checker::Typed Checker::power(Offset at, Typed base, Typed exponent) {
  if (!exponent.fits_any && !exponent.dimensions.none())
    fail(at, fmt::format("an exponent must be a plain number, but this one is in {}",
                         exponent.dimensions.unit()));
  const Node known = graph_[exponent.node];
  const bool literal = known.op == Op::literal && std::isfinite(known.value);
  if (!literal && !base.dimensions.none())
    fail(at, fmt::format("the exponent of a value in {} must be written as a number",
                         base.dimensions.unit()));
  Typed result{graph_.make(Op::power, base.node, exponent.node),
               base.dimensions.to(literal ? known.value : 1), base.fits_any && known.value > 0};
  if (literal && known.value == 0.5F) result.node = graph_.make(Op::sqrt, base.node);
  const float size = std::abs(known.value);
  if (!literal || size > 4 || size != std::floor(size)) return result;
  // Small whole powers are products.
  result.node = graph_.literal(1);
  for (int k = 0; k < static_cast<int>(size); ++k)
    result.node = graph_.make(Op::multiply, result.node, base.node);
  if (known.value < 0) result.node = graph_.make(Op::divide, graph_.literal(1), result.node);
  return result;
}

Checker::Typed Checker::choice(const Expression& text, Scope scope) {
  std::vector<Typed> parts;
  parts.reserve(text.operands.size());
  for (const Expression& operand : text.operands) parts.push_back(expression(operand, scope));
  Typed result = parts.back();
  for (std::size_t k = parts.size() - 1; k > 0; k -= 2) {
    const NodeId node = graph_.make(Op::select, parts[k - 1].node, parts[k - 2].node, result.node);
    result = common(text.operands[k].at, "choose between", parts[k - 2], result);
    result.node = node;
  }
  return result;
}

void Checker::check_arity(const Expression& call) const {
  const std::string_view name = call.name.text;
  const std::size_t given = call.operands.size();
  const auto builtin = builtin_functions().find(name);
  if (is_reduction(name) && (builtin == builtin_functions().end() || given < 2)) {
    fail(call.at,
         fmt::format("{0} needs a group, as in {0}(x for cells){1}", name,
                     builtin == builtin_functions().end() ? "" : ", or two or more values"));
  }
  if (builtin == builtin_functions().end() && !functions_.contains(name)) {
    const std::map<std::string_view, std::string_view> habits{
        {"rand", "uniform()"},     {"random", "uniform()"},
        {"randn", "normal()"},     {"ln", "log(x)"},
        {"int", "floor(x)"},

        {"pow", "x ** y"},         {"len", "cells, or rows(table)"},

        {"arctan2", "atan2(y, x)"}};
    std::vector<std::string> known;
    for (const auto& [other, function] : builtin_functions()) known.emplace_back(other);
    for (const auto& [other, function] : functions_) known.emplace_back(other);
    fail(call.at, fmt::format("there is no function \"{}\"{}", name,
                              habits.contains(name) ? fmt::format(". Write {}", habits.at(name))
                                                    : suggestion(name, known)));
  }
  const bool own = functions_.contains(name);
  const std::size_t fewest =
      own ? functions_.at(name)->arguments.size() : builtin->second.fewest_arguments;
  const std::size_t most = own ? fewest : builtin->second.most_arguments;
  if (given >= fewest && given <= most) return;
  fail(call.at, fmt::format("{} takes {}{}, not {}", name,
                            fewest < most ? fmt::format("{} to ", fewest) : "",
                            counted(most, "argument"), given));
}

Checker::Typed Checker::call(const Expression& text, Scope scope) {
  if (const int own = formula_called(text, scope); own != none) return formula(text, own, scope);
  check_arity(text);
  const auto function = functions_.find(text.name.text);
  if (function == functions_.end() &&
      std::set{Op::rows, Op::entry}.contains(builtin_functions().at(text.name.text).op))
    return table_function(text, scope);
  if (text.name.text == "every") {
    if (section_ != Section::step) fail(text.at, "every(...) can stand only in the step");
    return {graph_.add(
        {.op = Op::every, .operands = {time_of(text.operands[0], scope)}, .reach = on::moment})};
  }
  std::vector<Typed> values;
  values.reserve(text.operands.size());
  for (const Expression& operand : text.operands) values.push_back(expression(operand, scope));
  if (function == functions_.end()) return builtin_call(text, values, scope);

  Bindings arguments;
  for (std::size_t k = 0; k < values.size(); ++k)
    arguments[function->second->arguments[k].text] = values[k];
  try {
    return expression(function->second->value, {.arguments = &arguments});
  } catch (const InputError& error) {
    if (scope.arguments != nullptr) throw;
    throw LocatedError(
        fmt::format("{}\n{}", error.what(), program_.source->cite(text.at, "in this call")));
  }
}

Checker::Typed Checker::builtin_call(const Expression& text, const std::vector<Typed>& values,
                                     Scope scope) {
  const Op op = builtin_functions().at(text.name.text).op;
  const auto number = [&](std::size_t k) {
    return plain(text.operands[k], values[k], fmt::format("what {} takes", text.name.text));
  };
  if (op == Op::uniform || op == Op::normal) return random(op, text.at, scope);
  if (op == Op::chance || op == Op::poisson) return random(op, text.at, scope, {number(0)});
  if (op == Op::binomial) return random(op, text.at, scope, {number(0), number(1)});
  if (op == Op::shuffled) {
    static_cast<void>(special_name({"trial_number", text.at}, scope));
    return {graph_.add(
        {.op = op,
         .operands = {number(0), graph_.leaf(Op::trial_number), graph_.leaf(Op::learning)},
         .reach = on::network})};
  }
  if (op == Op::literal && values.size() == 1) return composite(text, values[0]);
  if (op == Op::frozen) {
    // No rounded number is so large as this, in practice, so frozen(a) and frozen(a, 0) differ.
    const auto argument = [&](std::size_t k) {
      return k < values.size() ? number(k) : graph_.literal(-3e38F);
    };
    return {graph_.add(
        {.op = op, .operands = {argument(0), argument(1), argument(2)}, .reach = on::network})};
  }
  if (op == Op::abs || op == Op::sqrt)
    return {graph_.make(op, values[0].node), values[0].dimensions.to(op == Op::abs ? 1 : 0.5),
            values[0].fits_any};
  if (values.size() == 1) return {graph_.make(op, number(0))};

  Typed result = values[0];
  for (std::size_t k = 1; k < values.size(); ++k) {
    const Op bound = k == 1 ? Op::maximum : Op::minimum;
    const NodeId node =
        graph_.make(text.name.text == "clip" ? bound : op, result.node, values[k].node);
    result = common(text.operands[k].at, "compare", result, values[k]);
    result.node = node;
  }
  return op == Op::atan2 ? Typed{result.node} : result;
}

/// The functions that are written in terms of others.
Checker::Typed Checker::composite(const Expression& text, const Typed& argument) {
  const std::string_view name = text.name.text;
  const NodeId x = name == "sign"
                       ? argument.node
                       : plain(text.operands[0], argument, fmt::format("what {} takes", name));
  const auto of = [&](Op op, NodeId a, NodeId b = none, NodeId c = none) {
    return graph_.make(op, a, b, c);
  };
  const auto mean_of_both_signs = [&](Op op) {
    return of(Op::multiply, graph_.literal(0.5), of(Op::add, of(op, x), of(op, of(Op::negate, x))));
  };
  const NodeId zero = graph_.literal(0);
  if (name == "tan") return {of(Op::divide, of(Op::sin, x), of(Op::cos, x))};
  if (name == "cosh") return {mean_of_both_signs(Op::exp)};
  if (name == "sinh") return {of(Op::multiply, x, mean_of_both_signs(Op::exprel))};
  if (name == "ceil") return {of(Op::subtract, zero, of(Op::floor, of(Op::negate, x)))};
  if (name == "sign")
    return {of(Op::select, of(Op::less, zero, x), graph_.literal(1),
               of(Op::select, of(Op::less, x, zero), graph_.literal(-1), x))};

  // A power of ten gives its exponent exactly.
  const NodeId near = of(Op::multiply, of(Op::log, x), graph_.literal(std::numbers::log10e));
  const NodeId whole = of(Op::round, near);
  return {of(Op::select, of(Op::equal, of(Op::power, graph_.literal(10), whole), x), whole, near)};
}

int Checker::place_named(const std::string& name) {
  return static_cast<int>(std::stoul(digest(name).substr(0, 8), nullptr, 16));
}

/// The calls are numbered within each group, so editing one group leaves the others' numbers alone.
Checker::Typed Checker::random(Op op, Offset at, Scope scope,
                               std::initializer_list<NodeId> arguments) {
  const NodeId zero = graph_.literal(0);
  const bool in_trial = section_ == Section::trial_state || section_ >= Section::step;
  const Group& group = program_.groups[scope.group];
  const auto cell = [&](Reach side, bool has_it) {
    return has_it && (scope.hidden_cells & side) == 0 ? graph_.leaf(Op::index, side) : zero;
  };
  const bool repeats = group.has_repeats() && section_ != Section::wiring;
  Node draw{.op = op,
            .operands = {in_trial ? graph_.leaf(Op::steps) : zero,
                         section_ == Section::trial ? graph_.leaf(Op::passes) : zero,
                         cell(on::cell, group.kind != Group::Kind::shared),
                         cell(on::pre, group.kind == Group::Kind::synapses),
                         repeats ? graph_.add({.op = Op::repeat,
                                               .id = scope.group,
                                               .reach = on::member | on::network})
                                 : zero},
            .id = place_named(fmt::format("{} {}", program_.groups[scope.block].name,
                                          random_places_[scope.block]++)),
            .reach = on::network,
            .at = at};
  draw.operands.insert(draw.operands.end(), arguments);
  return {graph_.add(draw)};
}

NodeId Checker::time_of(const Expression& duration, Scope scope) {
  const Typed time = expression(duration, scope);
  if (!time.fits_any && !(time.dimensions == of_time))
    fail(duration.at, fmt::format("this must be a time, such as 10 ms, but is {}{}",
                                  time.dimensions.none() ? "" : "in ", time.dimensions.text()));
  return time.node;
}

}  // namespace spikevote::language
