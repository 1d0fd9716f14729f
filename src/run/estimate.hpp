#pragma once

#include "run/compute.hpp"

namespace spikevote {

/// What a study still needs. To find the time it runs some of its points for a moment.
struct Estimate {
  /// Only the networks of `shard` count, and not those that the options' folder holds.
  Estimate(const PreparedStudy& prepared, const RunOptions& options, Shard shard = {});

  /// Such as "roughly 5 min on cpu (AVX2, 8 threads)", or a range if the points differ widely.
  [[nodiscard]] std::string time_text() const;
  [[nodiscard]] std::string memory_text() const;

  std::string hardware;
  std::size_t networks = 0;
  double trials = 0;
  double seconds = 0;
  double least_seconds = 0;
  double most_seconds = 0;
  double output_seconds = 0;  ///< The part that writing results.nc takes.
  double host_bytes = 0;      ///< These two are bounds.
  double gpu_bytes = 0;
};

/// What `run --dry-run` prints.
std::string describe_cost(Study study, const RunOptions& options);

}  // namespace spikevote
