#pragma once

#include "language/syntax/scanner.hpp"
#include "language/syntax/syntax.hpp"

namespace spikevote::language::syntax {

/// Walks the tokens, and parses expressions. Each parsing function is named after its rule.
class ExpressionParser {
 public:
  ExpressionParser(const Source& source, const SourceFile& file)
      : source_(source), file_(file), tokens_(scan(source, file)) {}

 protected:
  Expression expression();
  /// A signed number, with any product of units.
  Expression quantity();
  Unit units();
  Expression text();

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  /// Whether this word or symbol comes next.
  [[nodiscard]] bool sees(std::string_view text, std::size_t ahead = 0) const;
  [[nodiscard]] bool sees(Token::Kind kind) const { return peek().kind == kind; }
  Name take();
  bool accept(std::string_view text);
  void expect(std::string_view text, std::string_view where);
  /// A name that isn't a word of the grammar.
  Name name(std::string_view what);

  [[noreturn]] void fail(Offset at, std::string_view message) const { source_.fail(at, message); }
  /// Says what was wanted in place of the next token.
  [[noreturn]] void unexpected(std::string_view wanted) const;

  /// The text from a place to the end of the last token.
  [[nodiscard]] std::string_view text_since(Offset at) const {
    const Token& last = tokens_[next_ - 1];
    return std::string_view(file_.text).substr(at - file_.start, last.at + last.text.size() - at);
  }

  /// The tokens so far, without what only sets them out.
  [[nodiscard]] const std::string& essence() const { return essence_; }
  void mark_essence(char mark) { essence_ += mark; }

 private:
  using Rule = Expression (ExpressionParser::*)();

  Expression chain(Rule operand, std::initializer_list<std::string_view> operators);
  Expression nested(Rule rule);
  Expression prefixed(Rule operand);
  Expression choice();
  Expression disjunction();
  Expression conjunction();
  Expression negation();
  Expression comparison();
  Expression sum();
  Expression product();
  Expression factor();
  Expression power();
  Expression primary();

  Expression number();
  Expression call(Expression function);
  const Unit& unit();

  const Source& source_;
  const SourceFile& file_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
  std::string essence_;
};

bool is_grammar_word(std::string_view text);
/// One of the words that follow the number in a `connect`.
bool is_connect_word(std::string_view text);

}  // namespace spikevote::language::syntax
