#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

namespace spikevote {

using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<std::int64_t>,
                           std::vector<std::string>>;

/// The shortest text that reads back as the same value. Strings are bare.
std::string to_text(const Value& value);

/// Inclusive bounds. The engines work in float, and these leave room for its arithmetic.
struct Range {
  double low = -1e30;
  double high = 1e30;
};
inline constexpr Range any_value{};
inline constexpr Range positive{.low = 1e-30};
inline constexpr Range non_negative{.low = 0};
inline constexpr Range zero_to_one{.low = 0, .high = 1};

/// One parameter. Parsing, validation, sweeps, `spikevote params` and the manual all read this.
struct Key {
  std::string name;
  Value fallback;  ///< The default, which also gives the type.
  std::string unit;
  Range range;
  std::string meaning;
  std::vector<std::string> choices;  ///< Empty: any text.
  bool is_path = false;              ///< Names a file, relative to the study that sets it.
  bool is_table = false;
  /// The parts that a group can be like give it different defaults, of which `fallback` is one.
  bool has_many_defaults = false;
};

Key real_key(std::string name, double fallback, std::string unit, Range range, std::string meaning);
Key integer_key(std::string name, std::int64_t fallback, Range range, std::string meaning);
Key flag_key(std::string name, bool fallback, std::string meaning);
/// The first choice is the default.
Key choice_key(std::string name, std::vector<std::string> choices, std::string meaning);
Key text_key(std::string name, std::string meaning);
Key path_key(std::string name, std::string meaning);
/// A list of strings, which is empty by default.
Key names_key(std::string name, std::string meaning);
Key integers_key(std::string name, std::vector<std::int64_t> fallback, Range range,
                 std::string meaning);
/// A table from any names to values. It is held as a list of "name=value", where the last counts.
Key table_key(std::string name, std::string meaning);

class KeyTable {
 public:
  /// A key that is listed twice, as when two tasks share it, counts once.
  explicit KeyTable(const std::vector<Key>& keys);

  [[nodiscard]] const std::vector<Key>& keys() const { return keys_; }
  [[nodiscard]] const Key* find(std::string_view name) const;
  [[nodiscard]] std::size_t index(std::string_view name) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::vector<Key> keys_;
  std::unordered_map<std::string, std::size_t, Hash, std::equal_to<>> indices_;
};

/// A value for every key of a table.
class Values {
 public:
  explicit Values(std::shared_ptr<const KeyTable> table);

  /// Throws KeyError if the value has the wrong type or is out of range. An integer may stand for
  /// a float, and a whole float for an integer.
  void set(std::string_view name, Value value);

  [[nodiscard]] const Value& operator[](std::string_view name) const {
    return values_[table_->index(name)];
  }
  [[nodiscard]] double real(std::string_view name) const { return std::get<double>((*this)[name]); }
  [[nodiscard]] float single(std::string_view name) const { return static_cast<float>(real(name)); }
  [[nodiscard]] std::int64_t integer(std::string_view name) const {
    return std::get<std::int64_t>((*this)[name]);
  }
  [[nodiscard]] int count(std::string_view name) const { return static_cast<int>(integer(name)); }
  [[nodiscard]] bool flag(std::string_view name) const { return std::get<bool>((*this)[name]); }
  [[nodiscard]] const std::string& text(std::string_view name) const {
    return std::get<std::string>((*this)[name]);
  }
  [[nodiscard]] const std::vector<std::string>& names(std::string_view name) const {
    return std::get<std::vector<std::string>>((*this)[name]);
  }
  [[nodiscard]] const std::vector<std::int64_t>& integers(std::string_view name) const {
    return std::get<std::vector<std::int64_t>>((*this)[name]);
  }
  /// Of a table_key().
  [[nodiscard]] std::map<std::string, std::string> entries(std::string_view name) const;
  [[nodiscard]] bool is_default(std::string_view name) const {
    const Key& key = *table_->find(name);
    return key.has_many_defaults ? !is_set_[table_->index(name)] : (*this)[name] == key.fallback;
  }

  /// Throws KeyError unless `holds`. The message ends with the values of `keys`.
  void require(bool holds, std::initializer_list<std::string_view> keys,
               std::string_view rule) const;

  [[nodiscard]] const KeyTable& table() const { return *table_; }
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }

 private:
  std::shared_ptr<const KeyTable> table_;
  std::vector<Value> values_;
  std::vector<bool> is_set_;
};

/// The value as `key` stores it. Throws KeyError if the key can't take it.
Value checked(const Key& key, Value value);

}  // namespace spikevote
