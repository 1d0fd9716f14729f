#pragma once

// The figures of the built-in model's own records.

#include "plot/figures.hpp"

namespace spikevote::plot {

/// Profiles, weights, rasters and confusion matrices, as far as they were recorded.
std::vector<Figure> record_figures(const Results& results);

/// Swim paths and learned directions, as far as paths and weights were recorded.
std::vector<Figure> maze_figures(const Results& results);

}  // namespace spikevote::plot
