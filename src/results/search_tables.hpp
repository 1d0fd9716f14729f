#pragma once

// What a search has found, as files and as a table for people. All but the last two need a verdict.

#include "results/results.hpp"

namespace spikevote {

std::string candidates_csv(const Results& results);
std::string best_csv(const Results& results);

/// A study of each point's best.
Study best_study(const Results& results);

/// The first row has the headings.
std::vector<std::vector<std::string>> best_rows(const Results& results);

/// How the best were chosen, how many candidates failed, and which best lie at an edge.
std::vector<std::string> search_notes(const Results& results);

/// A sentence for each of a candidate's values that lies in the outer fiftieth of its range.
std::vector<std::string> edges_of_ranges(const Study& study, std::size_t point);

/// Such as "reward" or "reward_area".
std::string score_name(const Study& study);

}  // namespace spikevote
