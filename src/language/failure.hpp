#pragma once

// What a network's fault means, in words.

#include <array>
#include "language/job.hpp"
#include "numerics/wiring.hpp"

namespace spikevote::language {

struct Failure {
  enum class Kind : std::uint8_t {
    network,  ///< This network has failed, and the others go on.
    mistake,  ///< The run stops, unless it was asked to fail only the network.
    limit,    ///< The run stops.
  };

  Kind kind;
  std::string cause;
};

/// Null if all went well.
std::optional<Failure> failure_of(const Program& program, const Setting& setting,
                                  const Outcome& outcome);

/// The message for a duration or count that is out of range.
std::string describe_count(const Program& program, Offset at, double count);

/// These throw InputError, and show the declaration. `synapse` is its two cells and its row in a
/// table.
[[noreturn]] void refuse_wiring(const Program& program, int group, numerics::Flaw flaw,
                                std::string_view detail = "");
[[noreturn]] void refuse_delay(const Program& program, const Setting& setting, int group,
                               std::array<int, 3> synapse, float delay_ms);

}  // namespace spikevote::language
