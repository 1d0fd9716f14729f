#pragma once

// What is worked out for the maze when its results are read.

#include <map>

#include "builtin/model.hpp"
#include "family/history.hpp"

namespace spikevote {

/// The arena and its platform, as PhaseOutline::facts.
std::map<std::string, double> arena_facts(const Parameters& parameters);

/// A trial's target: the direction from its start to the platform.
float bearing_rad(const Parameters& parameters, std::uint32_t run, TrialId trial);

/// For each place cell: its centre, and the population vector of the mean drive that the animal
/// gets there, as [place][x, y, dx, dy].
Array learned_directions(const Parameters& parameters, const Array& weights);

}  // namespace spikevote
