#pragma once

#include <cstdint>

#include "model/key.hpp"

namespace spikevote {

inline constexpr int study_format = 1;

/// The keys that belong to a whole study and not to a network, so they can't be swept.
const KeyTable& study_keys();

/// The key of this name in either table, or null.
const Key* find_key(std::string_view name);

/// The key of this name. If there is none, throws an InputError that suggests the nearest.
const Key& known_key(std::string_view name);

/// The tests at which something is recorded.
enum class When : std::uint8_t { none, first, last, every };

class Settings : public Values {
 public:
  Settings() : Values(study_keys()) {}

  [[nodiscard]] int runs() const { return count("runs"); }
  [[nodiscard]] int blocks() const { return count("protocol.blocks"); }
  [[nodiscard]] When when(std::string_view key) const;
  [[nodiscard]] const std::vector<std::int64_t>& traced_trials() const {
    return std::get<std::vector<std::int64_t>>((*this)["record.traced_trials"]);
  }
  [[nodiscard]] const std::vector<std::string>& names(std::string_view key) const {
    return std::get<std::vector<std::string>>((*this)[key]);
  }
};

}  // namespace spikevote
