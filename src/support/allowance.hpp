#pragma once

// What this process may use of its machine.

#include <cstddef>
#include <filesystem>
#include <limits>

namespace spikevote {

inline constexpr double no_limit = std::numeric_limits<double>::infinity();

/// The tightest limits of a process's control groups and their ancestors, in version 1 or 2.
struct GroupLimits {
  /// `root` holds proc/ and sys/.
  explicit GroupLimits(const std::filesystem::path& root = "/");

  double memory_bytes = no_limit;
  double cores = no_limit;
  double tasks = no_limit;
};

/// In bytes: the machine's memory, or less under a control group or `ulimit`.
std::size_t host_memory();

/// The cores that it may run on, or fewer under a control group, `ulimit` or Slurm's
/// `--cpus-per-task`.
int host_threads();

}  // namespace spikevote
