#pragma once

#include "results/results.hpp"

namespace spikevote {

/// One expectation at one point.
struct Finding {
  bool is_met;
  std::string text;  ///< What was expected, and what was found.
};

/// A point at which any run has failed misses all its expectations. Those of a search are about
/// each point's best, on a fresh seed.
std::vector<Finding> check_expectations(const Results& results);

}  // namespace spikevote
