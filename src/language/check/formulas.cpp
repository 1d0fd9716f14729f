// A formula is checked like a function. It then becomes code for numerics/formula.hpp, and not a
// part of the program, so its text can change without compiling anything.

#include <fmt/format.h>

#include "language/check/builtin_functions.hpp"
#include "language/check/checker.hpp"
#include "support/text.hpp"

namespace spikevote::language {

void Checker::add_formula(int group, const syntax::Function& text) {
  check_new_name(text.name);
  if (symbols_[group].contains(text.name.text) || is_builtin_function(text.name.text))
    fail(text.name.at,
         fmt::format(R"("{}" already has a meaning here. Choose another name)", text.name.text));
  if (text.arguments.size() > numerics::formula_arguments)
    fail(text.name.at,
         fmt::format("a formula can have at most {} arguments", numerics::formula_arguments));
  formulas_[{group, text.name.text}] = static_cast<int>(program_.formulas.size());
  Formula& own = program_.formulas.emplace_back(
      Formula{fmt::format("{}.{}", program_.groups[group].name, text.name.text),
              {},
              std::string(text.text),
              std::string(text.comment)});
  for (const Name argument : text.arguments) own.arguments.emplace_back(argument.text);
  Program scratch{.source = program_.source};
  own.code = Checker(model_, scratch).encode(text);
}

std::vector<float> Checker::encode(syntax::Function text) {
  check_functions();
  text.name.text = "a formula";
  std::vector<std::string_view> callers;
  check_function(text, callers);
  Bindings arguments;
  std::map<NodeId, int> places{{none, 0}};
  int next = 0;
  for (const Name argument : text.arguments) {
    arguments[argument.text] = {graph_.parameter(dt_parameter + 1 + next)};
    places[arguments[argument.text].node] = next++;
  }
  const NodeId result =
      plain(text.value, expression(text.value, {.arguments = &arguments}), "a formula");
  std::vector<float> code(2);
  for (const NodeId id : graph_.schedule({result})) {
    const Node& node = graph_[id];
    if (!places.emplace(id, next).second) continue;
    if (node.op == Op::parameter)
      fail(text.value.at, "a formula can't read dt. Pass it in as an argument");
    const auto [a, b, c] = node.first_three();
    const bool is_literal = node.op == Op::literal;
    code.push_back(
        numerics::instruction(is_literal ? numerics::Arithmetic::literal : as_arithmetic(node.op),
                              places.at(a), places.at(b)));
    code.push_back(is_literal ? node.value : static_cast<float>(places.at(c)));
    if (code.size() > numerics::formula_floats)
      fail(text.value.at, fmt::format("a formula can have at most {} operations and numbers",
                                      numerics::formula_instructions));
    ++next;
    ++code[0];
  }
  code[1] = static_cast<float>(places.at(result));
  code.resize(numerics::formula_floats);
  return code;
}

/// `none` if the call is of a function.
int Checker::formula_called(const Expression& call, Scope scope) const {
  if (scope.arguments != nullptr) return none;
  const std::string_view prefix = call.group.text;
  const bool has_owner =
      prefix.empty() || prefix == "pre" || prefix == "post" || groups_.contains(prefix);
  const int group = has_owner ? owner(call, scope).first : none;
  for (const int candidate : {prefix.empty() ? scope.synapses : none, group}) {
    if (const auto found = formulas_.find({candidate, call.name.text}); found != formulas_.end())
      return found->second;
  }
  if (prefix.empty()) return none;
  fail(call.at,
       has_owner
           ? fmt::format(R"("{}" has no formula "{}")", program_.groups[group].name, call.name.text)
           : fmt::format("a function has nothing before its name: write {}(...)", call.name.text));
}

Checker::Typed Checker::formula(const Expression& call, int index, Scope scope) {
  const std::size_t wanted = program_.formulas[index].arguments.size();
  if (call.operands.size() != wanted)
    fail(call.at, fmt::format("{} takes {}, not {}", call.name.text, counted(wanted, "argument"),
                              call.operands.size()));
  Node node{.op = Op::formula, .id = index};
  for (const Expression& operand : call.operands)
    node.operands.push_back(plain(operand, expression(operand, scope), "a formula's argument"));
  return {graph_.add(node)};
}

std::vector<float> encode_formula(const Program& program, const Formula& formula,
                                  std::string_view text) {
  const auto source = std::make_shared<Source>(*program.source);
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const SourceFile& file = source->add_file({formula.key}, text);
  syntax::Function function{.value = syntax::parse_expression(*source, file)};
  for (const std::string& argument : formula.arguments) function.arguments.push_back({argument});
  Program scratch{.source = source};
  return Checker(*program.written, scratch).encode(std::move(function));
}

}  // namespace spikevote::language
