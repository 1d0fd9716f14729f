#pragma once

#include "plot/figure.hpp"
#include "results/results.hpp"

namespace spikevote::plot {

/// Learning curves, measures against one or two parameters, and paired differences.
std::vector<Figure> measure_figures(const Results& results);

/// A search's score against its budget, and against each key and pair of keys.
std::vector<Figure> search_figures(const Results& results);

/// Those that only one family of models has. families.cpp defines it.
std::vector<Figure> family_figures(const Results& results);

/// Rasters and rates from `record.spikes`.
std::vector<Figure> raster_figures(const Results& results);

/// Rasters and traces on one time axis, and paths, from `record.by_step` and `plot.path`.
std::vector<Figure> step_figures(const Results& results);

/// A figure or two for each variable that is kept at the end, by block or by trial.
std::vector<Figure> track_figures(const Results& results);

/// `plot.measures`, or else those that the model features.
std::vector<Measure> plotted_measures(const Study& study);

}  // namespace spikevote::plot
