#include "language/syntax/expression_parser.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

namespace spikevote::language::syntax {

bool is_grammar_word(std::string_view text) {
  static const std::set<std::string_view> words{
      "and",      "constant", "delay",     "elif",       "else",    "for",   "from", "function",
      "if",       "in",       "let",       "like",       "measure", "not",   "or",   "outgoing",
      "run",      "repeat",   "parameter", "population", "shared",  "state", "step", "table",
      "synapses", "to",       "trial",     "until",      "when",    "where"};
  return words.contains(text);
}

bool is_connect_word(std::string_view text) {
  return text == "inputs" || text == "outputs" || text == "pairs" || text == "each";
}

bool ExpressionParser::sees(std::string_view text, std::size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Token::Kind::name || token.kind == Token::Kind::symbol) &&
         token.text == text;
}

Name ExpressionParser::take() {
  const Token& token = peek();
  if (token.kind == Token::Kind::number) {
    essence_ += fmt::format("{} ", token.number);
  } else if (token.kind <= Token::Kind::symbol && token.text != ":") {
    essence_.append(token.text) += ' ';
  }
  ++next_;
  return {token.text, token.at};
}

bool ExpressionParser::accept(std::string_view text) {
  if (!sees(text)) return false;
  take();
  return true;
}

void ExpressionParser::expect(std::string_view text, std::string_view where) {
  if (!accept(text)) unexpected(fmt::format("\"{}\" {}", text, where));
}

Name ExpressionParser::name(std::string_view what) {
  if (!sees(Token::Kind::name)) unexpected(what);
  if (is_grammar_word(peek().text)) {
    fail(peek().at,
         fmt::format("\"{}\" is a word of the grammar, so it can't be {}", peek().text, what));
  }
  if (peek().text.size() > 90) fail(peek().at, "a name can have at most 90 bytes");
  return take();
}

void ExpressionParser::unexpected(std::string_view wanted) const {
  const Token& token = peek();
  if (token.kind == Token::Kind::indent)
    fail(token.at, "this line is indented, but the line above it doesn't end in a colon");
  std::string found = fmt::format("\"{}\"", token.text.substr(0, token.text.size() > 90 ? 0 : 90));
  if (token.kind > Token::Kind::symbol) found = "the end of the line";
  std::string_view hint;
  if (sees("=")) hint = ". To compare, write ==";
  if (sees(",") && peek(1).kind == Token::Kind::number && peek(1).at == token.at + 1)
    hint = ". Write numbers with a decimal point";
  if (sees(Token::Kind::name) && find_unit(token.text) != nullptr)
    hint = ". A unit can follow only a number, as in x * 1 ms";
  fail(token.at, fmt::format("expected {}, but found {}{}", wanted, found, hint));
}

Expression ExpressionParser::nested(Rule rule) {
  if (depth_++ > most::nesting)
    fail(peek().at, fmt::format("this is over the limit of {} levels of nesting", most::nesting));
  Expression result = (this->*rule)();
  --depth_;
  return result;
}

Expression ExpressionParser::chain(Rule operand,
                                   std::initializer_list<std::string_view> operators) {
  const auto goes_on = [&] {
    return std::ranges::any_of(operators, [&](auto op) { return sees(op); });
  };
  Expression first = (this->*operand)();
  if (!goes_on()) return first;
  Expression all{.kind = Expression::Kind::chain, .at = first.at};
  all.operands.push_back(std::move(first));
  while (goes_on()) {
    all.operators.push_back(take());
    all.operands.push_back((this->*operand)());
    if (all.operands.size() > most::terms)
      fail(peek().at, fmt::format("the model is over the limit of {} terms", most::terms));
  }
  return all;
}

Expression ExpressionParser::prefixed(Rule operand) {
  Expression result{.kind = Expression::Kind::prefix, .at = peek().at, .name = take()};
  result.operands.push_back(nested(operand));
  return result;
}

Expression ExpressionParser::expression() { return nested(&ExpressionParser::choice); }

/// disjunction ("if" disjunction "else" disjunction)*
Expression ExpressionParser::choice() {
  Expression first = disjunction();
  if (!sees("if")) return first;
  Expression all{.kind = Expression::Kind::choice, .at = first.at};
  all.operands.push_back(std::move(first));
  while (accept("if")) {
    all.operands.push_back(disjunction());
    expect("else", "and the other value");
    all.operands.push_back(disjunction());
  }
  return all;
}

Expression ExpressionParser::disjunction() { return chain(&ExpressionParser::conjunction, {"or"}); }
Expression ExpressionParser::conjunction() { return chain(&ExpressionParser::negation, {"and"}); }

Expression ExpressionParser::negation() {
  return sees("not") ? prefixed(&ExpressionParser::negation) : comparison();
}

Expression ExpressionParser::comparison() {
  return chain(&ExpressionParser::sum, {"<", "<=", ">", ">=", "==", "!="});
}

Expression ExpressionParser::sum() { return chain(&ExpressionParser::product, {"+", "-"}); }

Expression ExpressionParser::product() {
  return chain(&ExpressionParser::factor, {"*", "/", "//", "%"});
}

Expression ExpressionParser::factor() {
  return sees("-") || sees("+") ? prefixed(&ExpressionParser::factor) : power();
}

/// primary ("**" factor)?
Expression ExpressionParser::power() {
  Expression base = primary();
  if (!sees("**")) return base;
  Expression result{.kind = Expression::Kind::chain, .at = base.at, .operators = {take()}};
  result.operands.push_back(std::move(base));
  result.operands.push_back(nested(&ExpressionParser::factor));
  return result;
}

/// number | text | "(" expression ")" | (name ".")? name call | (name ".")? name ("[" expression
/// ("," expression)* "]")?
Expression ExpressionParser::primary() {
  if (sees(Token::Kind::number)) return number();
  if (sees(Token::Kind::string)) return text();
  if (accept("(")) {
    Expression inner = expression();
    expect(")", "or an operator");
    return inner;
  }
  if (!sees(Token::Kind::name) || is_grammar_word(peek().text)) unexpected("a value");
  Expression result{.kind = Expression::Kind::name, .at = peek().at, .name = name("a name")};
  if (accept(".")) result.group = std::exchange(result.name, name("a name"));
  if (accept("(")) return call(std::move(result));
  if (!accept("[")) return result;
  do {
    result.operands.push_back(expression());
  } while (accept(","));
  expect("]", "after the index");
  if (sees("[")) fail(peek().at, "a table's indices share one bracket, as in images[row, column]");
  return result;
}

/// STRING
Expression ExpressionParser::text() {
  if (!sees(Token::Kind::string)) unexpected("a text in quotes");
  mark_essence('"');
  return {.kind = Expression::Kind::text, .at = peek().at, .name = take()};
}

/// NUMBER unit?
Expression ExpressionParser::number() {
  Expression result{.at = peek().at, .number = peek().number};
  take();
  if (sees(Token::Kind::name) && !is_grammar_word(peek().text) && !is_connect_word(peek().text))
    result.unit = unit();
  return result;
}

/// expression "for" "outgoing"? name ("if" expression)? ")" | (expression ",")* expression? ")"
Expression ExpressionParser::call(Expression function) {
  function.kind = Expression::Kind::call;
  while (!sees(")")) {
    function.operands.push_back(expression());
    if (!accept(",")) break;
  }
  if (function.operands.size() == 1 && function.group.text.empty() && accept("for")) {
    function.kind = Expression::Kind::reduction;
    function.outgoing = accept("outgoing");
    function.group = name("a group's name");
    if (sees("in")) fail(function.group.at, "name the group alone, as in sum(w for feed)");
    if (accept("if")) function.operands.push_back(expression());
  }
  expect(")", "or a comma");
  return function;
}

const Unit& ExpressionParser::unit() {
  if (!sees(Token::Kind::name)) unexpected("a unit");
  const Name word = name("a unit");
  if (const Unit* known = find_unit(word.text)) return *known;
  const std::string near = suggestion(word.text, unit_names());
  fail(word.at, fmt::format("\"{}\" is not a unit{} The units are {}. To multiply, write *",
                            word.text, near.empty() ? "." : near, units_in_words));
}

/// ("1"? "/")? unit (("*" | "/") unit)*
Unit ExpressionParser::units() {
  if (peek().number == 1 && sees("/", 1)) take();
  Unit all = sees("/") ? Unit{"1"} : unit();
  while (sees("*") || sees("/")) {
    const std::string_view joint = take().text;
    const Unit& next = unit();
    if (all.name.size() > 60) fail(peek().at, "this unit is too long");
    const int power = joint == "*" ? 1 : -1;
    all = {fmt::format("{}{}{}", all.name, joint, next.name), all.decade + power * next.decade,
           all.dimensions * next.dimensions.to(power)};
  }
  return all;
}

/// ("-" | "+")? NUMBER units?
Expression ExpressionParser::quantity() {
  Expression result{.at = peek().at, .number = accept("-") ? -1.0 : 1.0};
  if (result.number > 0) accept("+");
  const bool numeric = sees(Token::Kind::number);
  result.number *= peek().number;
  if (numeric) take();
  const bool unit_follows = find_unit(peek(1).text) != nullptr && peek(1).kind == Token::Kind::name;
  if (numeric && sees("*") && unit_follows) {
    fail(peek().at, fmt::format("a unit follows its number without a star, as in {:g} {}",
                                result.number, peek(1).text));
  }
  if (numeric && (sees(Token::Kind::name) || (sees("/") && unit_follows))) result.unit = units();
  if (numeric && (sees(":") || sees(Token::Kind::line_end))) return result;
  if (sees(",")) unexpected("the end of the line");
  fail(peek().at,
       "only a number and its unit can stand here. To compute a value, declare a constant");
}

}  // namespace spikevote::language::syntax
