#pragma once

// The stored form of driven networks: a header with the format's version, a checksum, and then
// this.

#include "study/study.hpp"

namespace spikevote {

struct SavedNetworks {
  using Rows = std::vector<std::vector<float>>;  ///< One for each network.

  /// Where one network stands.
  struct Progress {
    std::size_t phase = 0;
    std::uint64_t learned_before = 0;  ///< In the study that it started from.
    std::uint64_t tested_before = 0;
    std::string failure;  ///< Empty unless it has failed.
  };

  /// Throws InputError if the bytes are damaged, or of a later format.
  static SavedNetworks from(std::string_view bytes);
  [[nodiscard]] std::string bytes() const;

  Study study;
  std::int64_t learning_trials = 0;
  std::int64_t other_trials = 0;
  std::uint64_t others_in_a_row = 0;
  std::map<std::string, std::vector<double>> changes;  ///< Of parameters, for each network.
  std::vector<Progress> networks;
  std::map<std::string, Rows> variables;  ///< States and trial states, by name.
};

}  // namespace spikevote
