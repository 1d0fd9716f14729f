#pragma once

#include <string>
#include <vector>

#include "study/study.hpp"

namespace spikevote {

struct SimulationOptions {
  std::vector<std::string> shown;  ///< Variables and lets, such as "cells.v".
  int trials = 1;
};

/// Turns a model's study into what `spikevote simulate` runs: one network for a few learning
/// trials, with every population's spikes. What `--set` has chosen stays. Throws InputError.
Study as_simulation(Study study, const SimulationOptions& options);

/// A note that points to `simulate`, if the study would train a model in which nothing learns.
std::string simulation_hint(const Study& study, const std::string& file);

}  // namespace spikevote
