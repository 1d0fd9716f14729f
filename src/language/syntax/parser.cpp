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

  /// (use | template | group | function | step | trial)*
  Model model(bool is_used) {
    Model model;
    bool has_step = false;
    bool has_trial = false;
    const auto only_one = [&](bool& seen) {
      const Name word = take();
      if (std::exchange(seen, true))
        fail(word.at, fmt::format("a model has only one {}", word.text));
    };
    while (!sees(Token::Kind::end)) {
      const std::size_t start = essence().size();
      if (sees("use")) {
        model.uses.push_back(use());
      } else if (accept("template")) {
        if (!sees_group()) unexpected(R"("shared", "population" or "synapses")");
        model.templates.push_back(group(Within::a_template));
        model.templates.back().digest = digest(essence().substr(start));
      } else if (sees_group()) {
        if (model.groups.size() == most::groups)
          fail(peek().at, fmt::format("a model can have at most {} groups", most::groups));
        model.groups.push_back(group(Within::the_model));
      } else if (sees("function")) {
        model.functions.push_back(function());
        model.functions_digest = digest(model.functions_digest + essence().substr(start));
      } else if (sees("step")) {
        only_one(has_step);
        if (sees(":")) fail(peek().at, "a step needs its length, as in \"step 1 ms:\"");
        model.step_length = quantity();
        model.step = body(Level::outer, true);
      } else if (sees("trial") && !sees("state", 1)) {
        only_one(has_trial);
        model.trial = body(Level::outer, true);
      } else {
        not_a_header();
      }
    }
    if (is_used) return model;
    if (!has_step) fail(peek().at, "the model needs a step, such as \"step 1 ms:\" and its blocks");
    if (!has_trial)
      fail(peek().at, R"(the model needs "trial:", with a line such as "run 100 ms")");
    model.digest = digest(essence());
    return model;
  }

  Expression lone_expression() {
    Expression result = expression();
    line_end();
    if (!sees(Token::Kind::end)) unexpected("the end of the formula");
    return result;
  }

 private:
  /// Where a statement stands. A `def` can have the statements of either level.
  enum class Level : std::uint8_t { outer, block, definition };
  enum class Within : std::uint8_t { the_model, a_template, its_group };

  [[nodiscard]] bool sees_group() const {
    return sees("shared") || sees("population") || sees("synapses");
  }

  [[noreturn]] void not_a_header() const {
    if (sees("def"))
      fail(peek().at,
           "a def stands in a group. Here, write a function as in \"function twice(x) = 2 * x\"");
    constexpr const char* wanted =
        "shared, population, synapses, function, use, template, step or trial";
    if (!sees(Token::Kind::name)) unexpected(wanted);
    fail(peek().at,
         fmt::format("at the top level a line starts with {}{}", wanted,
                     suggestion(peek().text, {"shared", "population", "synapses", "function", "use",
                                              "template", "step", "trial"})));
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

  /// "use" (name | STRING)
  Use use() {
    take();
    const bool is_library = !sees(Token::Kind::string);
    const Name own = is_library ? name("a library's name, or a file's in quotes") : text().name;
    if (sees(".") || sees("/"))
      fail(own.at, R"(a file's name stands in quotes, as in use "my_rules.model")");
    line_end();
    return {own, is_library};
  }

  /// "(" (name ",")* name? ")"
  std::vector<Name> arguments() {
    std::vector<Name> all;
    expect("(", "and the arguments");
    while (!sees(")")) {
      all.push_back(name("an argument's name"));
      if (!accept(",")) break;
    }
    expect(")", "after the arguments");
    return all;
  }

  /// ("function" | "formula") name arguments "=" expression
  Function function() {
    take();
    Function result{name("a function's name"), arguments()};
    expect("=", "and one expression");
    const Offset start = peek().at;
    result.value = expression();
    result.text = text_since(start);
    result.comment = line_end();
    return result;
  }

  /// "def" name arguments body
  Definition definition() {
    take();
    return {name("a def's name"), arguments(), body(Level::definition)};
  }

  /// name ("," name)*
  std::vector<Name> names(std::string_view what) {
    std::vector all{name(what)};
    while (accept(",")) all.push_back(name(what));
    return all;
  }

  /// ("shared" | "population") name | "synapses" name "from" name "to" name; then
  /// ("like" (name | "one" "of" names))? ("with" names)?. A template has no "from".
  Group group(Within within) {
    const std::string_view word = take().text;
    Group result{word == "shared" ? Group::Kind::shared : Group::Kind::population,
                 name("a group's name")};
    if (word == "synapses") result.kind = Group::Kind::synapses;
    if (word == "synapses" && within != Within::a_template) {
      expect("from", "and a population");
      result.from = name("a population's name");
      expect("to", "and a population");
      result.to = name("a population's name");
    }
    if (accept("like")) like(result, within);
    if (accept("with")) result.with = names("a template's name");
    items(true, [&] { member(result, within); });
    return result;
  }

  void like(Group& group, Within within) {
    group.has_choice = sees("one") && sees("of", 1);
    if (!group.has_choice) {
      group.like = {name("a group's name")};
      if (sees(","))
        fail(peek().at, R"(write "like one of A, B" for a choice, or "like A with B" for both)");
      return;
    }
    if (within != Within::the_model)
      fail(peek().at, R"("one of" makes a key, so it can't stand in a template)");
    take();
    take();
    group.like = names("a template's name");
  }

  /// definition | formula | declaration, and in a template also a group
  void member(Group& owner, Within within) {
    if (sees("def")) return owner.definitions.push_back(definition());
    if (sees("formula")) return owner.formulas.push_back(function());
    if (within == Within::a_template && sees_group())
      return owner.groups.push_back(group(Within::its_group));
    if (!sees("pre") && !sees("post")) return owner.declarations.push_back(declaration());
    const Name side = take();
    if (!sees("state") && !sees("trial") && !sees("precise") && !sees("constant"))
      unexpected(R"("state", "trial state" or "constant")");
    if (owner.kind != Group::Kind::synapses)
      fail(side.at, fmt::format(R"(only synapses can have a "{}" variable)", side.text));
    owner.declarations.emplace_back(declaration()).side =
        side.text == "pre" ? Side::pre : Side::post;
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
    fail(peek().at,
         "a declaration starts with parameter, constant, state, trial state, precise state, table, "
         "events, "
         "members, where, connect, delay, integrator, pre, post, formula or def" +
             suggestion(peek().text,
                        {"parameter", "constant", "state", "precise", "table", "events", "members",
                         "where", "connect", "delay", "integrator", "formula"}));
  }

  std::vector<Statement> body(Level level, bool may_be_empty = false) {
    std::vector<Statement> all;
    items(may_be_empty, [&] { all.push_back(statement(level)); });
    return all;
  }

  Statement statement(Level level) {
    if (sees("if")) return branches(level);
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
    if (protocol && level == Level::block)
      fail(peek().at, fmt::format("\"{}\" can't stand in a block. Indent it less", peek().text));
    if (abandons) return conditional(Statement::Kind::abandon);
    if (protocol) return sees("measure") ? measure() : loop();
    return call_block_or_change(level);
  }

  Statement call_block_or_change(Level level) {
    if (sees(Token::Kind::name) &&
        ((sees("(", 1) && level != Level::outer) || (sees(".", 1) && sees("(", 3))))
      return call();
    if (level != Level::outer && (sees("pre") || sees("post")) && sees(":", 1))
      return {.kind = Statement::Kind::side,
              .at = peek().at,
              .name = take(),
              .body = body(Level::block)};
    const bool is_block =
        level == Level::outer || (level == Level::definition && (sees(":", 1) || sees(",", 1)));
    return is_block ? block() : change();
  }

  /// (name ".")? name "(" (expression ",")* expression? ")"
  Statement call() {
    Statement result{.kind = Statement::Kind::call, .at = peek().at, .value = expression()};
    if (result.value->kind != Expression::Kind::call)
      fail(result.at, "this value is not used. Set a variable to it, or name it with \"let\"");
    line_end();
    return result;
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
  Statement branches(Level level) {
    Statement all{Statement::Kind::branches, peek().at};
    for (bool more = true; more;) {
      const Name word = take();
      Statement& arm = all.body.emplace_back(Statement{Statement::Kind::arm, word.at});
      if (word.text == "else" && sees("if")) fail(word.at, R"(write "elif" for "else if")");
      if (word.text != "else") arm.condition = expression();
      arm.body = body(level);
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
    result.groups = names("a group's name");
    result.body = body(Level::block);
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
                                        : static_cast<void>(result.body = body(Level::outer));
    return result;
  }

  /// "measure" (name ".")? name "=" expression ("in" units)? ("when" expression)?
  Statement measure() {
    Statement result{Statement::Kind::measure, take().at, name("a measure's name")};
    if (accept(".")) result.groups = {std::exchange(result.name, name("a measure's name"))};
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

Model parse(const Source& source, const SourceFile& file) {
  return Parser(source, file).model(file.used_at.has_value());
}

Expression parse_expression(const Source& source, const SourceFile& file) {
  return Parser(source, file).lone_expression();
}

}  // namespace spikevote::language::syntax
