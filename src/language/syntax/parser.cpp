#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "language/syntax/expression_parser.hpp"
#include "support/files.hpp"

namespace spikevote::language::syntax {
namespace {

class Parser : ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  /// (group | function | step | trial)*
  Model model() {
    Model model;
    bool has_step = false;
    bool has_trial = false;
    const auto only_one = [&](bool& seen) {
      const Name word = take();
      if (std::exchange(seen, true))
        fail(word.at, fmt::format("a model has only one {}", word.text));
    };
    while (!sees(Token::Kind::end)) {
      if (sees("shared") || sees("population") || sees("synapses")) {
        if (model.groups.size() == most::groups)
          fail(peek().at, fmt::format("a model can have at most {} groups", most::groups));
        model.groups.push_back(group());
      } else if (sees("function")) {
        model.functions.push_back(function());
      } else if (sees("step")) {
        only_one(has_step);
        if (sees(":")) fail(peek().at, "a step needs its length, as in \"step 1 ms:\"");
        model.step_length = quantity();
        model.step = body(false, true);
      } else if (sees("trial") && !sees("state", 1)) {
        only_one(has_trial);
        model.trial = body(false, true);
      } else {
        not_a_header();
      }
    }
    if (!has_step) fail(peek().at, "the model needs a step, such as \"step 1 ms:\" and its blocks");
    if (!has_trial)
      fail(peek().at, R"(the model needs "trial:", with a line such as "run 100 ms")");
    model.digest = digest(essence());
    return model;
  }

 private:
  [[noreturn]] void not_a_header() const {
    if (sees("def")) fail(peek().at, "write a function as in \"function twice(x) = 2 * x\"");
    constexpr const char* wanted = "shared, population, synapses, function, step or trial";
    if (!sees(Token::Kind::name)) unexpected(wanted);
    fail(peek().at, fmt::format("at the top level a line starts with {}{}", wanted,
                                suggestion(peek().text, {"shared", "population", "synapses",
                                                         "function", "step", "trial"})));
  }

  /// Returns the line's comment.
  std::string_view line_end() {
    if (sees(":") && (sees("volt", 1) || sees("amp", 1) || peek(1).number == 1))
      fail(peek().at, "a variable takes its unit from its first value, so leave this out");
    if (!sees(Token::Kind::line_end)) unexpected("the end of the line");
    mark_essence(';');
    return take().text;
  }

  /// ":" (item | LINE_END INDENT item+ DEDENT). With `may_be_empty`, nothing needs no colon.
  template <class Item>
  void items(bool may_be_empty, Item item) {
    const Offset header_end = peek().at;
    const bool colon = accept(":");
    const bool indented = sees(Token::Kind::line_end) && peek(1).kind == Token::Kind::indent;
    if (!colon && (indented || (!may_be_empty && sees(Token::Kind::line_end))))
      fail(header_end, "this line needs a colon at its end");
    if (!colon && !sees(Token::Kind::line_end)) unexpected("a colon");
    mark_essence('{');
    if (++levels_ > most::nesting)
      fail(header_end,
           fmt::format("this is over the limit of {} levels of nesting", most::nesting));
    if (!sees(Token::Kind::line_end)) {
      item();
    } else if (take(); indented) {
      for (take(); !sees(Token::Kind::dedent);) item();
      take();
    } else if (!may_be_empty) {
      fail(header_end, "an indented line must follow this colon");
    }
    --levels_;
    mark_essence('}');
  }

  /// "function" name "(" (name ",")* name? ")" "=" expression
  Function function() {
    take();
    Function result{name("a function's name")};
    expect("(", "and the arguments");
    while (!sees(")")) {
      result.arguments.push_back(name("an argument's name"));
      if (!accept(",")) break;
    }
    expect(")", "after the arguments");
    expect("=", "and one expression");
    result.value = expression();
    line_end();
    return result;
  }

  /// ("shared" | "population") name | "synapses" name "from" name "to" name; then ("like" name)?
  Group group() {
    const std::string_view word = take().text;
    Group result{word == "shared" ? Group::Kind::shared : Group::Kind::population,
                 name("a group's name")};
    if (word == "synapses") {
      result.kind = Group::Kind::synapses;
      expect("from", "and a population");
      result.from = name("a population's name");
      expect("to", "and a population");
      result.to = name("a population's name");
    }
    if (accept("like")) result.like = name("a group's name");
    items(true, [&] { result.declarations.push_back(declaration()); });
    return result;
  }

  /// ("where" | "delay" | "members") expression | connect | "integrator" name |
  /// ("parameter" | "table" | "events" | "constant" | "precise"? "trial"? "state") name "=" ...
  Declaration declaration() {
    using Kind = Declaration::Kind;
    Declaration result;
    if (sees("where") || sees("delay")) {
      result = {sees("where") ? Kind::where : Kind::delay, take()};
      if (sees("=")) fail(peek().at, fmt::format("\"{}\" takes no equals sign", result.name.text));
      result.value = expression();
    } else if (sees("members")) {
      result = {Kind::members, {"its members", take().at}, expression()};
    } else if (sees("connect")) {
      result = connect();
    } else if (sees("integrator")) {
      result = {Kind::integrator, {"an integrator", take().at}};
      if (sees("=")) fail(peek().at, R"("integrator" takes no equals sign)");
      result.choice = name("an integrator's name");
    } else {
      const bool is_precise = accept("precise");
      if (is_precise && !sees("state") && !sees("trial")) unexpected(R"("state" after "precise")");
      const bool holds_events = sees("events");
      result = {.kind = declaration_kind(),
                .name = name("a name"),
                .is_precise = is_precise,
                .holds_events = holds_events};
      expect("=", "and a value");
      if (result.kind != Kind::table) {
        result.value = result.kind == Kind::parameter ? quantity() : expression();
      } else if (sees(Token::Kind::string) && !peek().text.empty()) {
        result.path = take().text;
      } else {
        unexpected("a file's name in quotes");
      }
    }
    result.comment = line_end();
    return result;
  }

  /// "connect" expression (("inputs" | "outputs" | "pairs") ("with" "repeats")? | "each") |
  /// "connect" table ("from" STRING "to" STRING)?
  Declaration connect() {
    Declaration result{Declaration::Kind::connect, {"a connect", take().at}, expression()};
    if (sees(Token::Kind::name) && is_connect_word(peek().text)) {
      result.choice = take();
      result.with_repeats = result.choice.text != "each" && accept("with");
      if (result.with_repeats) expect("repeats", R"(after "with")");
    } else if (result.value.kind != Expression::Kind::name || !result.value.operands.empty() ||
               (sees(Token::Kind::name) && !sees("from"))) {
      unexpected(R"("inputs", "outputs", "pairs" or "each")");
    } else if (accept("from")) {
      result.columns[0] = text().name;
      expect("to", "and a column's heading");
      result.columns[1] = text().name;
    }
    return result;
  }

  Declaration::Kind declaration_kind() {
    using Kind = Declaration::Kind;
    if (accept("parameter")) return Kind::parameter;
    if (accept("table") || accept("events")) return Kind::table;
    if (accept("constant")) return Kind::constant;
    if (accept("state")) return Kind::state;
    if (accept("trial")) {
      expect("state", "after \"trial\"");
      return Kind::trial_state;
    }
    if (!sees(Token::Kind::name)) unexpected("a declaration");
    if (sees("'", 1) || sees("/", 1))
      fail(peek().at,
           "an equation stands in the step, as in v' = -v / tau, under its group's name");
    fail(
        peek().at,
        "a declaration starts with parameter, constant, state, trial state, precise state, table, "
        "events, "
        "members, where, connect, delay or integrator" +
            suggestion(peek().text, {"parameter", "constant", "state", "precise", "table", "events",
                                     "members", "where", "connect", "delay", "integrator"}));
  }

  std::vector<Statement> body(bool in_block, bool may_be_empty = false) {
    std::vector<Statement> all;
    items(may_be_empty, [&] { all.push_back(statement(in_block)); });
    return all;
  }

  Statement statement(bool in_block) {
    if (sees("if")) return branches(in_block);
    if (sees("elif") || sees("else"))
      fail(peek().at, fmt::format(R"(this "{}" follows no "if" at its indentation)", peek().text));
    if (sees("for") || sees("while"))
      fail(peek().at,
           "a block runs for all its members by itself, and a trial loops with \"repeat N:\"");
    if (sees("state") || sees("parameter") || sees("constant") || sees("trial"))
      fail(peek().at, "a declaration stands under its group's header, at the top level");
    if (sees_word("assert")) return conditional(Statement::Kind::assertion);
    const bool abandons = sees_word("abandon");
    const bool protocol = sees("run") || sees("repeat") || sees("measure") || abandons;
    if (protocol && in_block)
      fail(peek().at, fmt::format("\"{}\" can't stand in a block. Indent it less", peek().text));
    if (abandons) return conditional(Statement::Kind::abandon);
    if (protocol) return sees("measure") ? measure() : loop();
    return in_block ? change() : block();
  }

  /// Whether a word that can also be a name starts a statement of its own here.
  [[nodiscard]] bool sees_word(std::string_view word) const {
    constexpr std::array after_a_name{"=", "+=", "-=", "*=", "/=", "'", ":", ","};
    return sees(word) &&
           std::ranges::none_of(after_a_name, [&](const char* sign) { return sees(sign, 1); });
  }

  /// "assert" expression | "abandon" "if" expression
  Statement conditional(Statement::Kind kind) {
    Statement result{kind, take().at};
    if (kind == Statement::Kind::abandon) expect("if", "and a condition");
    result.condition = expression();
    line_end();
    return result;
  }

  /// "if" expression body ("elif" expression body)* ("else" body)?
  Statement branches(bool in_block) {
    Statement all{Statement::Kind::branches, peek().at};
    for (bool more = true; more;) {
      const Name word = take();
      Statement& arm = all.body.emplace_back(Statement{Statement::Kind::arm, word.at});
      if (word.text == "else" && sees("if")) fail(word.at, R"(write "elif" for "else if")");
      if (word.text != "else") arm.condition = expression();
      arm.body = body(in_block);
      more = word.text != "else" && (sees("elif") || sees("else"));
    }
    return all;
  }

  /// name ("," name)* body
  Statement block() {
    Statement result{Statement::Kind::block, peek().at};
    if (sees("let") || (!sees(":", 1) && !sees(",", 1) && peek(1).kind != Token::Kind::line_end)) {
      if (!sees(Token::Kind::name)) unexpected("a group's name");
      const std::string near = suggestion(peek().text, {"run", "repeat", "measure"});
      fail(peek().at, "this can stand only in a block, which is a group's name and a colon" + near);
    }
    do {
      result.groups.push_back(name("a group's name"));
    } while (accept(","));
    result.body = body(true);
    return result;
  }

  /// "let" name "=" expression | name "'" "=" expression | name ("=" | "+=" | ...) expression
  Statement change() {
    Statement result{Statement::Kind::assignment, peek().at};
    if (accept("let")) result.kind = Statement::Kind::let;
    result.name = name("a variable's name");
    const std::string_view own = result.name.text;
    if (own.starts_with('d') && sees("/") && sees("dt", 1))
      fail(result.at, fmt::format("write {}' = ... for {}/dt = ...", own.substr(1), own));
    if (sees(".") || sees("[")) {
      fail(result.at,
           sees(".") ? "a block changes only its own group, whose variables take no prefix"
                     : "a statement sets every member. To set one, put it under \"if i == ...:\"");
    }
    if (sees(":") || sees(","))
      fail(result.at, "a block can't stand in another block. Indent it less");
    if (result.kind != Statement::Kind::let && accept("'"))
      result.kind = Statement::Kind::derivative;
    const bool compound = sees("+=") || sees("-=") || sees("*=") || sees("/=");
    if (!sees("=") && (!compound || result.kind != Statement::Kind::assignment))
      unexpected(result.kind == Statement::Kind::assignment ? "=, +=, -=, *= or /=" : "=");
    result.operation = take();
    result.value = expression();
    line_end();
    return result;
  }

  /// ("run" | "repeat") expression ("until" expression)?, and a repeat's body
  Statement loop() {
    const Name word = take();
    Statement result{word.text == "run" ? Statement::Kind::run : Statement::Kind::repeat, word.at};
    if (sees("until"))
      fail(peek().at, "a limit must come before \"until\", as in run 10 s until ...");
    result.value = expression();
    if (accept("until")) result.condition = expression();
    result.kind == Statement::Kind::run ? static_cast<void>(line_end())
                                        : static_cast<void>(result.body = body(false));
    return result;
  }

  /// "measure" name "=" expression ("in" units)? ("when" expression)?
  Statement measure() {
    Statement result{Statement::Kind::measure, take().at, name("a measure's name")};
    expect("=", "and a value");
    result.value = expression();
    if (accept("in")) result.unit = units();
    if (accept("when")) result.condition = expression();
    result.comment = line_end();
    return result;
  }

  int levels_ = 0;
};

}  // namespace

Model parse(const Source& source) { return Parser(source).model(); }

}  // namespace spikevote::language::syntax
