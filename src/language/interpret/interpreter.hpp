#pragma once

#include <array>
#include <set>
#include "language/interpret/wiring.hpp"
#include "language/job.hpp"

namespace spikevote::language {

/// Makes a network that follows the typed form statement by statement. It defines the bits.
std::unique_ptr<HostSimulation> interpret(const Program& program, const Setting& setting,
                                          std::uint32_t run, bool has_old_wiring = false);

/// The members of each group. Many synapses are estimated from a sample of run 0's.
struct Census {
  /// "about ", "at most about " or nothing.
  [[nodiscard]] const char* qualifier(int group) const {
    return std::array{"", "about ", "at most about "}.at(static_cast<int>(certainties[group]));
  }

  std::vector<double> members;
  std::vector<Wired::Certainty> certainties;
  std::vector<int>
      delay_rows;  ///< Of each group's rings. If its delays are random, a likely bound.
};

/// Throws InputError if the sample shows that the wiring or a delay is impossible.
Census take_census(const Program& program, const Setting& setting);

}  // namespace spikevote::language
