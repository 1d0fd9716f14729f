#pragma once

#include "study/study.hpp"
#include "study/toml.hpp"

namespace spikevote {

/// Takes a value of [search], or `search = false`, which drops the search. Returns false for any
/// other value. Throws InputError.
bool add_to_search(Study& study, const Leaf& leaf);

}  // namespace spikevote
