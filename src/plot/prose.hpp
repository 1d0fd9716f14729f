#pragma once

// The report's sentences, as plain text.

#include "results/results.hpp"

namespace spikevote::plot {

/// Whether its blocks are all alike, since nothing learns and no phase changes anything.
bool is_plain_simulation(const Study& study);

/// What the study shows of its score.
std::string finding(const Results& results);
/// A paragraph for a paper.
std::string methods(const Study& study);

}  // namespace spikevote::plot
