#pragma once

#include <map>

#include "language/ir/program.hpp"
#include "language/ir/walk.hpp"

namespace spikevote::language {

/// For each part of an expression at which `is_wanted` holds, the condition under which its value
/// is used. In `x[i - 1] if i > 0 else 0`, that is `i > 0` for `x[i - 1]`. With `only_fixed`,
/// conditions that parameters don't decide are taken to hold.
std::map<NodeId, NodeId> uses_within(Program& program, NodeId root, const Search::Test& is_wanted,
                                     bool only_fixed = false);

}  // namespace spikevote::language
