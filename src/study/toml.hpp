#pragma once

// The one place that includes toml++, so that every file sees the same configuration.

#define TOML_MAX_NESTED_VALUES 32
#define TOML_ENABLE_FORMATTERS 0
// Its parser asserts, or with NDEBUG assumes, that a key follows "[". It then goes on to report
// the bad key properly, so have it do neither.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <functional>
#include <string>
#include <vector>

#include "family/key.hpp"
#include "support/error.hpp"

namespace spikevote {

/// Runs `action`, and puts `origin` before the message of any InputError that lacks one.
template <class Action>
decltype(auto) at(const std::string& origin, Action action) {
  try {
    return action();
  } catch (const LocatedError&) {
    throw;
  } catch (const InputError& error) {
    throw LocatedError(origin, error.what());
  }
}

/// `source` names the text in messages.
toml::table parse_toml(std::string_view text, const std::string& source);

/// "study.toml:12", or just "--set".
std::string origin_of(const toml::node& node);
inline constexpr std::string_view command_line = "--set";

/// A value with its whole dotted key.
struct Leaf {
  std::string key;
  const toml::node* node;
};

using IsLeaf = std::function<bool(const std::string& key, const toml::table&)>;

/// Every value under `table`, in the file's order. Tables for which `is_leaf` holds stay whole.
std::vector<Leaf> leaves(const toml::table& table, const IsLeaf& is_leaf = nullptr);

/// The node's value, checked against `key`.
Value value_for(const Key& key, const toml::node& node);

/// For text such as "0,005", a sentence that names the cause. Otherwise empty.
std::string decimal_comma_hint(std::string_view text);

}  // namespace spikevote
