#pragma once

#include <set>
#include "language/job.hpp"

namespace spikevote::language {

/// Makes a network that follows the typed form statement by statement. It defines the bits.
std::unique_ptr<HostSimulation> interpret(const Program& program, const Setting& setting,
                                          std::uint32_t run);

/// The members of each group. Synapses with a `where` are estimated from a sample of run 0's pairs.
struct Census {
  /// "about ", "at most about " or nothing.
  [[nodiscard]] const char* qualifier(const Program& program, int group) const {
    if (bounded.contains(group)) return "at most about ";
    return program.groups[group].sparse ? "about " : "";
  }

  std::vector<double> members;
  std::set<int>
      bounded;  ///< The groups whose sample met so few synapses that it gives only a bound.
};
Census take_census(const Program& program, const Setting& setting);

}  // namespace spikevote::language
