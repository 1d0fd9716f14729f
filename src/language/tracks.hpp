#pragma once

// A model's tracks, on any back end.

#include "language/engine.hpp"

namespace spikevote::language {

/// A source is a variable, a result or, for the ends of sparse synapses, their group.
std::vector<Recordable> recordables_of(const ModelPoint& point);
/// The variables of the point's tracks at this cadence, in their order.
std::vector<Probe> probes_of(const ModelPoint& point, Cadence cadence);
/// All the members of anything but a measure.
std::vector<float> read_members(const Recordable& what, Simulation& simulation);
/// A result's value in each trial of a job, in its own unit. NaN where it doesn't count.
std::vector<float> measured(const Program& program, const Job& job, int result);

void keep_block(Network& network, int block, Simulations& simulations, std::size_t index);
/// Of a learning block or a test. The trials that a failed network has not finished get NaN.
void keep_trials(Network& network, const Job& job, Simulations& simulations, bool is_last);
}  // namespace spikevote::language
