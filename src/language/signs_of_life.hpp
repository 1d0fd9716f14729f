#pragma once

// What a run watches for beside a model's measures: cells that saturate or never fire, and weights
// that never change. The findings are hidden measures in a network's history.

#include "language/engine.hpp"
#include "language/point.hpp"

namespace spikevote::language {

void add_watches(ModelPoint& point, double saturation_hz);

/// Call it before the first trial, and after each learning block. It looks only at a point's first
/// run, and only until its weights have changed.
void watch_weights(Network& network, Simulations& simulations, std::size_t index);

/// Notes a population that fires only while it learns, as a teacher does.
void note_firing_in_learning(const Result& rate, History& history);

}  // namespace spikevote::language
