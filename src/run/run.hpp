#pragma once

// The library's front door: from a study to its results. results/outputs.cpp defines it.

#include "results/results.hpp"
#include "run/compute.hpp"
#include "support/error.hpp"

namespace spikevote {

/// Computes what the folder lacks, and writes results.nc and the tables.
Results run(Study study, const RunOptions& options = {}, const Observer& observer = {});

/// A search with all its candidates, or any other study as it is. Throws InputError for a search
/// that can't be shared out.
Study in_shards(Study study, const HardwareOptions& hardware);

/// Computes what the folder lacks of one shard. merge() then writes the results.
void run_shard(Study study, Shard shard, const RunOptions& options, const Observer& observer = {});

/// Whatever the folder holds so far. The overrides are for the [plot] table.
Results open_results(const std::filesystem::path& folder,
                     const std::vector<std::string>& overrides = {});

/// Writes results.nc and the tables from the parts. Throws, naming the shards, if any is missing.
Results merge(const std::filesystem::path& folder, bool draws_next = false,
              const Observer& observer = {});

/// The shards, out of `count`, that have unfinished networks.
std::vector<std::size_t> unfinished_shards(const Results& results, std::size_t count);

/// What `spikevote status` prints.
std::string describe_status(const std::filesystem::path& folder);

}  // namespace spikevote
