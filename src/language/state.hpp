#pragma once

// A network's variables on their way to and from the store, by name.

#include "family/history.hpp"
#include "language/job.hpp"

namespace spikevote::language {

State state_of(const Program& program, Simulation& simulation);

/// Gives a network that has just been made a stored state. What only this version needs keeps its
/// first value, and a delay that now rounds to other steps keeps as much of its past as it can.
void restore(const Program& program, Simulation& simulation, const State& state);

}  // namespace spikevote::language
