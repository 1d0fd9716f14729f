#pragma once

#include "run/backlog.hpp"
#include "run/hardware.hpp"

namespace spikevote {

/// Whether the study keeps its networks' final weights, for results or for going on later.
bool keeps_final_state(const Study& study);

/// Works the backlog off into the store, saving as it goes, and returns the final progress. Throws
/// Interrupted if the observer stops it.
Progress simulate(const Study& study, Backlog& backlog, Store& store, const Hardware& hardware,
                  const Observer& observer);

}  // namespace spikevote
