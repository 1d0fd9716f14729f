#pragma once

#include "language/ir/program.hpp"

namespace spikevote::language {

/// A condition on parameters, under which an index might not round to one of 0 to size - 1. For
/// `i` in a table with a row for each cell it is false, and that index needs no check. The index is
/// evaluated for the members of `group`.
NodeId may_be_outside(Program& program, NodeId index, NodeId size, int group);

}  // namespace spikevote::language
