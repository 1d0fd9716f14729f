#pragma once

// A network's variables on their way to and from the store, by name.

#include "family/history.hpp"
#include "language/job.hpp"

namespace spikevote::language {

/// Numerics 1 drew a `where` by trying every pair, and a large group now draws the gaps between its
/// synapses. A network that was first made then keeps the old way, and its states say so.
bool has_old_wiring(const State& state);

State state_of(const Program& program, Simulation& simulation, bool has_old_wiring);

/// Gives a network that has just been made a stored state. What only this version needs keeps its
/// first value, and a delay that now rounds to other steps keeps as much of its past as it can.
void restore(const Program& program, Simulation& simulation, const State& state);

/// Fills the ring in which some synapses delay a variable, from rows of its last steps, the oldest
/// first. Before those it was 0. The ring must not have turned yet.
void set_past(const Program& program, Simulation& simulation, int variable,
              const std::string& synapses, std::span<const float> rows);

}  // namespace spikevote::language
