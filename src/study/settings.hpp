#pragma once

#include "family/family.hpp"

namespace spikevote {

inline constexpr int study_format = 1;

/// The keys that belong to a whole study and not to a network, so they can't be swept.
KeyTable study_keys(const Family& family);

/// All the keys that a study can set.
struct StudyKeys {
  /// Null if there is none of this name.
  [[nodiscard]] const Key* find(std::string_view name) const;
  /// If there is none, throws an InputError that suggests the nearest.
  [[nodiscard]] const Key& known(std::string_view name) const;
  /// The network's key that `name` sets, with or without a phase before it. Throws InputError for
  /// an unknown key and for one that belongs to the whole study.
  [[nodiscard]] const Key& of_network(std::string_view name) const;

  const KeyTable& network;
  const KeyTable& whole;
};

/// Splits "phase.2.lesion.fraction" into 2 and "lesion.fraction". Any other key has phase 0.
std::pair<std::size_t, std::string_view> split_phase(std::string_view key);

class Settings : public Values {
 public:
  using Values::Values;

  [[nodiscard]] int runs() const { return count("runs"); }
  [[nodiscard]] int blocks() const { return count("protocol.blocks"); }
  [[nodiscard]] When when(std::string_view key) const { return when_of(text(key)); }
  [[nodiscard]] const std::vector<std::int64_t>& traced_trials() const {
    return std::get<std::vector<std::int64_t>>((*this)["record.traced_trials"]);
  }
};

}  // namespace spikevote
