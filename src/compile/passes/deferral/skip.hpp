#pragma once

// What a deferred group can be shown not to need.

#include "compile/plan.hpp"

namespace spikevote::compile {

/// The synapses' variables that every trial starts at 0.
std::set<int> zero_at_first(const Program& program, int group);

struct Stillness {
  std::set<int> zeros;    ///< Variables that are 0, and must stay so.
  bool silent = false;    ///< All that a row records of its presynaptic cell is 0.
  bool may_clip = false;  ///< A clip between fixed bounds counts as no change.
};

/// Whether the statements leave a synapse as it is.
bool stands_still(Program& program, const Statements& statements, Stillness given);

enum class Quiet : std::uint8_t {
  never,
  while_zero,   ///< A row doesn't change while all that it reads of its presynaptic cell is 0.
  until_first,  ///< Nor does it, after the trial's first step, until some of that has not been 0.
};

/// `statements` are all that the step has for the group. With `guarded`, some may not run.
Quiet quietness(Plan& plan, const Statements& statements, bool guarded);

/// `reward` in `w = clip(w + reward * e, 0, 1)`. While it is 0 the statement only repeats the clip,
/// so the replay can skip it. `none` if the statement has no such driver.
NodeId idles_without(Plan& plan, const Statements& statements, std::size_t index);

}  // namespace spikevote::compile
