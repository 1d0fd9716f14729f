#pragma once

// Spike times from users' files.

#include <string>
#include <string_view>
#include <vector>

#include "language/data/table.hpp"

namespace spikevote::language {

/// From a CSV file, one of NEST's, or HDF5 in the Heidelberg layout. Throws InputError, naming the
/// row.
Table read_events(const std::string& name, std::string_view bytes);

/// The events by their steps, as numerics::EventIndex reads them.
std::vector<int> index_events(const Table& table, double dt_ms);

}  // namespace spikevote::language
