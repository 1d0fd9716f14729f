#pragma once

// Takes a search through its generations, and then chooses each point's best.

#include "results/results.hpp"
#include "run/compute.hpp"

namespace spikevote {

/// Claims the folder, if there is one, and computes what its store lacks.
Results run_search(const Study& study, Folder& folder, const RunOptions& options,
                   const Observer& observer);

/// What a store holds of any study. A search gets as far as the stored scores take it.
Results stored_results(Study study, std::shared_ptr<Store> store);

}  // namespace spikevote
