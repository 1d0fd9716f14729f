#pragma once

#include "study/study.hpp"
#include "study/toml.hpp"

namespace spikevote {

/// From the `[[expect]]` tables. Throws InputError.
std::vector<Expectation> read_expectations(const toml::array& tables);

}  // namespace spikevote
