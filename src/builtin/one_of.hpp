#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "builtin/parameters.hpp"
#include "support/portable.hpp"

namespace spikevote {

/// One of several rules or tasks, chosen by name. It is plain data, so it can go to the device.
template <class... Kinds>
class OneOf {
 public:
  OneOf(std::string_view name, const Parameters& parameters)
      : held_(make<Kinds...>(name, parameters)) {}

  template <class Kind>
  SPIKEVOTE_INLINE explicit OneOf(const Kind& kind) : held_(kind) {}

  static std::vector<std::string> names() { return {Kinds::name...}; }
  static std::map<std::string, std::vector<Key>> keys() {
    return {{Kinds::name, Kinds::keys()}...};
  }

  /// Calls `action` with the held rule or task, and doesn't touch this object afterwards.
  template <class Action>
  SPIKEVOTE_INLINE void visit(Action action) const {
    static_cast<void>((call(std::get_if<Kinds>(&held_), action) || ...));
  }
  template <class Action>
  SPIKEVOTE_INLINE void visit(Action action) {
    static_cast<void>((call(std::get_if<Kinds>(&held_), action) || ...));
  }

 private:
  template <class Kind, class Action>
  SPIKEVOTE_INLINE static bool call(Kind* kind, Action& action) {
    if (kind == nullptr) return false;
    action(*kind);
    return true;
  }

  template <class First, class... Rest>
  static std::variant<Kinds...> make(std::string_view name, const Parameters& parameters) {
    if constexpr (sizeof...(Rest) > 0) {
      if (name != First::name) return make<Rest...>(name, parameters);
    }
    return First(parameters);
  }

  std::variant<Kinds...> held_;
};

}  // namespace spikevote
