#pragma once

// What a check hands to the host is one float, its code. That is 0 if all is well, and otherwise
// positive, so that the largest of many members' codes is one of their faults.

namespace spikevote::language::code {

/// An index past the end is its own code. A negative one is scaled by this, to under 1.
inline constexpr double negative_scale = -0x1p-40;
inline constexpr double nan_index = 0x1p-60;

/// Of a variable that is not finite. The first one declared has the largest code.
constexpr int non_finite(int variable) { return (1 << 24) - variable; }
constexpr int variable_of(float code) { return (1 << 24) - static_cast<int>(code); }

}  // namespace spikevote::language::code
