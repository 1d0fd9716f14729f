#pragma once

// A search runs as an ordinary study with one more axis, so it is stored, resumed and shared out as
// any other is.

#include "study/study.hpp"

namespace spikevote::search {

/// That study, with no candidates yet. It records nothing but the measures. Throws InputError if
/// nothing says which way is better, or if the model refuses the end of a range.
Study with_candidate_axis(const Study& written);

/// Gives it the same number of candidates for each point, one point after another. Those that the
/// model refuses are marked.
void set_candidates(Study& study, std::vector<Candidate> candidates);

/// A search with its whole budget. Only "sobol" knows its candidates beforehand, so for another
/// method this is good only for an estimate. Any other study is returned as it is.
Study planned(Study study);

}  // namespace spikevote::search
