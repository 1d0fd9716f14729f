#include "study/toml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "support/files.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

static_assert(TOML_MAX_NESTED_VALUES == limits::nesting);

/// The position just past the string or comment that starts at `start`.
std::size_t end_of_text(std::string_view text, std::size_t start) {
  const char mark = text[start];
  if (mark == '#') return std::min(text.find('\n', start), text.size());
  const std::string triple(3, mark);
  const std::string closer = text.substr(start, 3) == triple ? triple : std::string(1, mark);
  std::size_t i = start + closer.size();
  while (i < text.size() && text.substr(i, closer.size()) != closer) {
    i += mark == '"' && text[i] == '\\' ? 2 : 1;
  }
  // A multi-line string may end in quotes of its own.
  return closer.size() == 1 ? i + 1 : std::min(text.find_first_not_of(mark, i), text.size());
}

/// toml++ recurses once for each part of a dotted key, with no limit of its own.
void check_dotted_keys(std::string_view text, const std::string& source) {
  int dots = 0;
  for (std::size_t i = 0; i < text.size();) {
    const char letter = text[i];
    if (letter == '.' && ++dots >= limits::nesting) {
      throw LocatedError(
          fmt::format("{}:{}", source, 1 + std::ranges::count(text.substr(0, i), '\n')),
          fmt::format("a key has more than the limit of {} parts", limits::nesting));
    }
    if (letter == '\n' || letter == ',' || letter == '=') dots = 0;
    i = letter == '"' || letter == '\'' || letter == '#' ? end_of_text(text, i) : i + 1;
  }
}

std::string_view line_of(std::string_view text, std::size_t line) {
  for (; line > 1; --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return text.substr(0, text.find('\n'));
}

void collect(const toml::table& table, const std::string& prefix, const IsLeaf& is_leaf,
             std::vector<Leaf>& found) {
  for (const auto& [name, node] : table) {
    const std::string key = prefix + std::string(name.str());
    if (key.size() > limits::name_bytes) {
      throw LocatedError(origin_of(node), fmt::format("a key is longer than the limit of {} bytes",
                                                      limits::name_bytes));
    }
    const toml::table* inner = node.as_table();
    if (inner != nullptr && !inner->empty() && (is_leaf == nullptr || !is_leaf(key, *inner))) {
      collect(*inner, key + ".", is_leaf, found);
    } else {
      found.push_back({key, &node});
    }
  }
}

/// Null unless every item can be had as a T without loss.
template <class T>
std::optional<std::vector<T>> list_of(const toml::array& array) {
  std::vector<T> items;
  for (const toml::node& item : array) {
    const auto value = item.value<T>();
    if (!value || item.is_boolean()) return std::nullopt;
    items.push_back(*value);
  }
  return items;
}

std::string curly_quote_hint(std::string_view line) {
  const std::array marks{"“", "”", "‘", "’", "„"};
  const bool found = std::ranges::any_of(
      marks, [&](const char* mark) { return line.find(mark) != std::string_view::npos; });
  return found ? ". The line has curly quotes: use straight ones, as in \"box\"" : "";
}

Value plain_value(const Key& key, const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* text = node.as_string()) return text->get();
  const toml::array* array = node.as_array();
  if (array == nullptr) {
    throw InputError(fmt::format("\"{}\" can't be {}", key.name,
                                 node.is_table() ? "a table" : "a date or time"));
  }
  if (!std::holds_alternative<std::vector<std::int64_t>>(key.fallback) &&
      !std::holds_alternative<std::vector<std::string>>(key.fallback)) {
    throw InputError(
        fmt::format("\"{}\" takes one value. To try several, list them under [sweep]", key.name));
  }
  if (const auto integers = list_of<std::int64_t>(*array)) return *integers;
  if (const auto texts = list_of<std::string>(*array)) return *texts;
  throw InputError(fmt::format("\"{}\" must be a list of integers or of strings", key.name));
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& source) {
  check_utf8(source, text, "UTF-8");
  check_dotted_keys(text, source);
  try {
    return toml::parse(text, std::string_view(source));
  } catch (const toml::parse_error& error) {
    const std::size_t number = error.source().begin.line;
    const std::string_view line = text.empty() ? text : line_of(text, number);
    const auto key = line.substr(0, line.find_first_of("=\r"));
    const bool show_key =
        line.substr(key.size()).starts_with('=') && key.size() < limits::name_bytes;
    throw LocatedError(
        fmt::format("{}:{}", source, number),
        fmt::format("{}{}{}{}", show_key ? fmt::format("{}= ...: ", key) : "", error.description(),
                    decimal_comma_hint(line), curly_quote_hint(line)));
  }
}

std::string origin_of(const toml::node& node) {
  const std::string& source = *node.source().path;
  return source == command_line ? source : fmt::format("{}:{}", source, node.source().begin.line);
}

std::vector<Leaf> leaves(const toml::table& table, const IsLeaf& is_leaf) {
  std::vector<Leaf> found;
  collect(table, "", is_leaf, found);
  // TOML sees no clash between "a.b" and a.b, so look for it here.
  std::ranges::sort(found, {}, &Leaf::key);
  if (const auto twice = std::ranges::adjacent_find(found, {}, &Leaf::key); twice != found.end()) {
    throw LocatedError(origin_of(*twice->node), fmt::format("\"{}\" is also set at {}", twice->key,
                                                            origin_of(*std::next(twice)->node)));
  }
  std::ranges::sort(found, {}, [](const Leaf& leaf) {
    return std::pair(leaf.node->source().begin.line, leaf.node->source().begin.column);
  });
  return found;
}

Value value_for(const Key& key, const toml::node& node) {
  try {
    return checked(key, plain_value(key, node));
  } catch (const InputError& error) {
    throw LocatedError(origin_of(node), error.what() + decimal_comma_hint(node.value_or("")));
  }
}

std::string decimal_comma_hint(std::string_view text) {
  const auto digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == ',' && digit(text[i - 1]) && digit(text[i + 1])) {
      return ". Write numbers with a decimal point and no comma, as in 0.005";
    }
  }
  return "";
}

}  // namespace spikevote
