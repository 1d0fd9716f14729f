#pragma once

// How a model's equations are integrated, in words.

#include "language/ir/setting.hpp"

namespace spikevote::language {

/// A line for each system, such as "line 12: cell.v by the exponential midpoint rule, cell.g
/// exactly", and one for the variables that have a carry.
std::vector<std::string> describe_systems(const Program& program, const Setting& setting);

/// A sentence for a paper's methods. It is empty if the model has no equations.
std::string describe_methods(const Program& program, const Setting& setting);

}  // namespace spikevote::language
