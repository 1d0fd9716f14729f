#include "language/syntax/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <map>
#include <utility>

#include "language/syntax/units.hpp"

namespace spikevote::language {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Besides ASCII: accented Latin, Greek and Cyrillic letters, kana and Chinese characters.
bool is_letter(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  return code == '_' || within('a', 'z') || within('A', 'Z') ||
         (within(0xc0, 0x24f) && code != 0xd7 && code != 0xf7) || within(0x391, 0x4ff) ||
         within(0x3041, 0x9fff);
}

/// What people type out of habit, and what to write instead.
const std::map<std::string_view, std::string_view>& habits() {
  static const std::map<std::string_view, std::string_view> all{
      {"^", "write ** for a power"},
      {"&", "write \"and\""},
      {"|", "write \"or\""},
      {"!", "write \"not\""},
      {"~", "write \"not\""},
      {"?", "write \"a if condition else b\""},
      {";", "give each statement its own line"},
      {"{", "nest by indentation, after a colon"},
      {"−", "write a plain hyphen for minus"},
      {"–", "write a plain hyphen for minus"},
      {"×", "write * to multiply"},
      {"·", "write * to multiply"},
      {"≤", "write <="},
      {"≥", "write >="},
      {"µ", "write u for micro, as in us and uS"},
      {"’", "write a straight apostrophe, as in v'"},
      {"′", "write a straight apostrophe, as in v'"},
      {"“", "write straight quotes"},
      {"”", "write straight quotes"},
      {"\u00a0", "it is a no-break space: write a plain one"},
  };
  return all;
}

class Scanner {
 public:
  Scanner(const Source& source, const SourceFile& file)
      : source_(source), text_(file.text), start_(file.start) {}

  std::vector<Token> all() {
    while (at_ < text_.size()) line();
    for (; indents_.size() > 1; indents_.pop_back()) add(Token::Kind::dedent, at_);
    add(Token::Kind::end, at_);
    for (Token& token : tokens_) token.at += start_;
    return std::move(tokens_);
  }

 private:
  [[noreturn]] void fail(Offset at, std::string_view message) const {
    source_.fail(start_ + at, message);
  }

  [[nodiscard]] char peek(Offset ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }

  /// The next character, and its length in bytes.
  [[nodiscard]] std::pair<char32_t, Offset> character() const {
    const char* next = text_.data() + at_;
    const char32_t code = boost::locale::utf::utf_traits<char>::decode_valid(next);
    return {code, static_cast<Offset>(next - text_.data()) - at_};
  }

  void add(Token::Kind kind, Offset start) {
    tokens_.push_back({kind, start, text_.substr(start, at_ - start)});
  }

  void skip_spaces() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\f') ++at_;
  }

  /// Moves past the line's end, and returns its comment.
  std::string_view finish_line() {
    std::string_view comment = text_.substr(at_, text_.find('\n', at_) - at_);
    at_ += static_cast<Offset>(comment.size()) + 1;
    comment.remove_prefix(std::min(comment.find_first_not_of("# \t"), comment.size()));
    return comment.substr(0, comment.find_last_not_of(" \t") + 1);
  }

  /// A line goes on while a bracket is open.
  void line() {
    const Offset start = at_;
    skip_spaces();
    if (peek() == '#' || peek() == '\n') return static_cast<void>(finish_line());
    indent(text_.substr(start, at_ - start));
    for (; at_ < text_.size(); skip_spaces()) {
      if (peek() == '\\' && peek(1) == '\n' && at_ + 2 < text_.size()) {
        at_ += 2;
      } else if (peek() != '#' && peek() != '\n') {
        token();
      } else if (const Offset end = at_; brackets_.empty()) {
        return tokens_.push_back({Token::Kind::line_end, end, finish_line()});
      } else {
        finish_line();
      }
    }
    fail(brackets_.back(), "this bracket is never closed");
  }

  void indent(std::string_view margin) {
    if (margin.size() > indents_.back().size() && margin.starts_with(indents_.back())) {
      if (std::ssize(indents_) > most::nesting)
        fail(at_, fmt::format("this is over the limit of {} levels of nesting", most::nesting));
      indents_.push_back(margin);
      return add(Token::Kind::indent, at_);
    }
    for (; margin.size() < indents_.back().size(); indents_.pop_back())
      add(Token::Kind::dedent, at_);
    if (margin != indents_.back())
      fail(at_, "this indentation matches no line above it. Count its spaces and tabs");
  }

  void token() {
    const Offset start = at_;
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
    if (is_letter(character().first)) {
      skip_name();
      return add(Token::Kind::name, start);
    }
    // An apostrophe starts a string only where no name stands before it.
    constexpr std::array before_a_string{"=", ",", "[", "==", "!=", "from", "to", "use"};
    if (peek() == '"' || (peek() == '\'' && !tokens_.empty() &&
                          (tokens_.back().text != "use" || text_[at_ - 1] == ' ') &&
                          std::ranges::count(before_a_string, tokens_.back().text) > 0))
      return string();
    symbol();
  }

  void skip_name() {
    while (is_digit(peek()) || is_letter(character().first)) at_ += character().second;
  }

  void number() {
    const Offset start = at_;
    std::string digits;
    const auto take_digits = [&] {
      for (; is_digit(peek()) || (peek() == '_' && is_digit(peek(1))); ++at_) {
        if (peek() != '_') digits += peek();
      }
    };
    take_digits();
    if (peek() == '.') digits += text_[at_++];
    take_digits();
    const Offset marks = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(marks))) {
      digits += text_.substr(std::exchange(at_, at_ + marks), marks);
      take_digits();
    }
    add(Token::Kind::number, start);
    double& value = tokens_.back().number;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc())
      fail(start, "this number is out of range");

    const Offset end = at_;
    skip_name();
    if (at_ == end) return;
    const std::string_view name = text_.substr(end, at_ - end).substr(0, 40);
    fail(end, find_unit(name) != nullptr
                  ? fmt::format("put a space before the unit, as in {:g} {}", value, name)
                  : "a name can't follow a number directly. Write * to multiply");
  }

  void string() {
    const std::size_t end = text_.find_first_of(std::string{peek(), '\n'}, at_ + 1);
    if (text_[end] == '\n') fail(at_, "this quote is never closed");
    tokens_.push_back({Token::Kind::string, at_, text_.substr(at_ + 1, end - at_ - 1)});
    at_ = static_cast<Offset>(end) + 1;
  }

  void symbol() {
    constexpr std::array pairs{"**", "//", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/="};
    const Offset start = at_;
    const char first = peek();
    if (std::ranges::count(pairs, text_.substr(at_, 2)) > 0) {
      at_ += 2;
    } else if (std::string_view("+-*/%<>=()[],.:'").find(first) != std::string_view::npos) {
      ++at_;
    } else {
      const auto [code, size] = character();
      const auto habit = habits().find(text_.substr(at_, size));
      fail(at_, habit != habits().end()
                    ? fmt::format("\"{}\" means nothing here: {}", habit->first, habit->second)
                    : fmt::format("the character U+{:04X} can stand only in a comment",
                                  static_cast<unsigned>(code)));
    }
    add(Token::Kind::symbol, start);
    if (first == '(' || first == '[') brackets_.push_back(start);
    if (first != ')' && first != ']') return;
    if (brackets_.empty() || text_[brackets_.back()] != (first == ')' ? '(' : '['))
      fail(start, "this bracket closes none that is open");
    brackets_.pop_back();
  }

  const Source& source_;
  std::string_view text_;
  Offset start_;  ///< Of the file. The other offsets here count from it.
  Offset at_ = 0;
  std::vector<std::string_view> indents_{""};
  std::vector<Offset> brackets_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> scan(const Source& source, const SourceFile& file) {
  return Scanner(source, file).all();
}

}  // namespace spikevote::language
