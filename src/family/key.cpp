#include "family/key.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "support/error.hpp"

namespace spikevote {
namespace {

constexpr std::array type_names{"true or false", "an integer",         "a number",
                                "a string",      "a list of integers", "a list of strings"};

[[noreturn]] void refuse(const Key& key, std::string_view wanted, const Value& value) {
  std::string shown = to_text(value);
  if (std::holds_alternative<std::string>(value)) shown = '"' + shown + '"';
  throw KeyError({key.name}, fmt::format("\"{}\" must be {}, not {}", key.name, wanted, shown));
}

void check_number(const Key& key, double number, const Value& value) {
  const auto [low, high] = key.range;
  if (!std::isfinite(number)) refuse(key, "finite", value);
  if (low == positive.low && number <= 0) refuse(key, "positive", value);
  if (number < low) refuse(key, fmt::format("at least {}", low), value);
  if (number > high) refuse(key, fmt::format("at most {}", high), value);
}

}  // namespace

std::string to_text(const Value& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::ranges::range<T> && !std::same_as<T, std::string>) {
          return fmt::format("[{}]", fmt::join(held, ", "));
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

Key real_key(std::string name, double fallback, std::string unit, Range range,
             std::string meaning) {
  return {std::move(name), fallback, std::move(unit), range, std::move(meaning), {}};
}

Key integer_key(std::string name, std::int64_t fallback, Range range, std::string meaning) {
  return {std::move(name), fallback, "", range, std::move(meaning), {}};
}

Key flag_key(std::string name, bool fallback, std::string meaning) {
  return {std::move(name), fallback, "", any_value, std::move(meaning), {}};
}

Key choice_key(std::string name, std::vector<std::string> choices, std::string meaning) {
  Key key = text_key(std::move(name), std::move(meaning));
  key.fallback = choices.front();
  key.choices = std::move(choices);
  return key;
}

Key text_key(std::string name, std::string meaning) {
  return {std::move(name), std::string(), "", any_value, std::move(meaning), {}};
}

Key path_key(std::string name, std::string meaning) {
  Key key = text_key(std::move(name), std::move(meaning));
  key.is_path = true;
  return key;
}

Key names_key(std::string name, std::string meaning) {
  return {std::move(name), std::vector<std::string>(), "", any_value, std::move(meaning), {}};
}

Key integers_key(std::string name, std::vector<std::int64_t> fallback, Range range,
                 std::string meaning) {
  return {std::move(name), std::move(fallback), "", range, std::move(meaning), {}};
}

Key table_key(std::string name, std::string meaning) {
  Key key = names_key(std::move(name), std::move(meaning));
  key.is_table = true;
  return key;
}

Value checked(const Key& key, Value value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value);
      whole != nullptr && std::holds_alternative<double>(key.fallback)) {
    value = static_cast<double>(*whole);
  }
  if (const auto* number = std::get_if<double>(&value);
      number != nullptr && std::holds_alternative<std::int64_t>(key.fallback) &&
      *number == std::round(*number)) {
    check_number(key, *number, value);
    if (std::abs(*number) >= 0x1p53) refuse(key, "written out in full, to be exact", value);
    value = static_cast<std::int64_t>(*number);
  }
  if (value == Value(std::vector<std::int64_t>()) &&
      std::holds_alternative<std::vector<std::string>>(key.fallback)) {
    return std::vector<std::string>();  // An empty list has no type of its own.
  }
  if (const auto* name = std::get_if<std::string>(&value);
      name != nullptr && key.name.starts_with("record.") &&
      std::holds_alternative<std::vector<std::string>>(key.fallback))
    return std::vector{*name};
  if (value.index() != key.fallback.index())
    refuse(key, type_names.at(key.fallback.index()), value);
  if (auto* number = std::get_if<double>(&value)) {
    check_number(key, *number, value);
    *number += 0.0;  // -0 and 0 are one setting.
  } else if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    check_number(key, static_cast<double>(*whole), value);
  } else if (const auto* list = std::get_if<std::vector<std::int64_t>>(&value)) {
    for (const auto item : *list) check_number(key, static_cast<double>(item), item);
  } else if (const auto* text = std::get_if<std::string>(&value);
             text != nullptr && !key.choices.empty() &&
             std::ranges::find(key.choices, *text) == key.choices.end()) {
    refuse(key, fmt::format("\"{}\"", fmt::join(key.choices, "\" or \"")), value);
  }
  return value;
}

KeyTable::KeyTable(const std::vector<Key>& keys) {
  for (const Key& key : keys) {
    if (indices_.emplace(key.name, keys_.size()).second) keys_.push_back(key);
  }
}

const Key* KeyTable::find(std::string_view name) const {
  const auto found = indices_.find(name);
  return found == indices_.end() ? nullptr : &keys_[found->second];
}

std::size_t KeyTable::index(std::string_view name) const {
  const auto found = indices_.find(name);
  if (found == indices_.end()) throw InputError(fmt::format("unknown key \"{}\"", name));
  return found->second;
}

Values::Values(std::shared_ptr<const KeyTable> table)
    : table_(std::move(table)), is_set_(table_->keys().size()) {
  values_.reserve(table_->keys().size());
  for (const Key& key : table_->keys()) values_.push_back(key.fallback);
}

void Values::set(std::string_view name, Value value) {
  const std::size_t index = table_->index(name);
  values_[index] = checked(table_->keys()[index], std::move(value));
  is_set_[index] = true;
}

std::map<std::string, std::string> Values::entries(std::string_view name) const {
  std::map<std::string, std::string> all;
  for (const std::string& entry : names(name)) {
    const std::size_t equals = entry.find('=');
    require(equals != std::string::npos, {name}, "each entry must read name=value");
    all[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return all;
}

void Values::require(bool holds, std::initializer_list<std::string_view> keys,
                     std::string_view rule) const {
  if (holds) return;
  std::vector<std::string> settings;
  for (const auto key : keys)
    settings.push_back(fmt::format("{} = {}", key, to_text((*this)[key])));
  throw KeyError({keys.begin(), keys.end()},
                 fmt::format("{}, but {}", rule, fmt::join(settings, " and ")));
}

}  // namespace spikevote
