#pragma once

// What can be found wrong with a sweep point before anything runs.

#include "family/family.hpp"
#include "language/ir/setting.hpp"

namespace spikevote::language {

/// Throws InputError for a delay, a duration or a count that is out of range.
void check_limits(const Program& program, const Setting& setting, const Values& values);

/// The model's own objections, and those to a chance or a mean that parameters put out of range.
std::vector<Doubt> objections_to(const Program& program, const Setting& setting,
                                 const Values& values);

struct Length {
  double steps = 0;
  double passes = 0;
};
/// A guess at a trial's length.
Length likely_length(const Program& program, const Setting& setting, const Values& values);

}  // namespace spikevote::language
