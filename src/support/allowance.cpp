#include "support/allowance.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include <array>
#include "support/csv.hpp"

namespace spikevote {
namespace {

/// A thread's stack, and the arena that malloc reserves for it.
constexpr double thread_address_bytes = 80e6;

/// The number at a place in a file of words. "max", -1 and a missing file mean no limit.
double limit_in(const std::filesystem::path& file, int place = 0) {
  std::ifstream words(file);
  std::string word;
  for (int k = 0; k <= place; ++k) words >> word;
  const double number = as_number(word).value_or(-1);
  return number < 0 ? no_limit : number;
}

double cores_from(double quota, double period) {
  return quota == no_limit ? no_limit : quota / period;
}

double soft_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? no_limit : static_cast<double>(limit.rlim_cur);
}

/// What `ulimit -v` and `ulimit -d` left when it was first asked.
double addresses_left() {
  const auto used = [](int place) {
    return limit_in("/proc/self/statm", place) * static_cast<double>(sysconf(_SC_PAGESIZE));
  };
  const auto left = [&](auto resource, int place) {
    return soft_limit(resource) == no_limit ? no_limit
                                            : std::max(soft_limit(resource) - used(place), 0.0);
  };
  static const double bytes = std::min(left(RLIMIT_AS, 0), left(RLIMIT_DATA, 5));
  return bytes;
}

double allowed_cores() {
  std::array<cpu_set_t, 16> cores{};  // Room for 16,384.
  sched_getaffinity(0, sizeof cores, cores.data());
  return CPU_COUNT_S(sizeof cores, cores.data());
}

const GroupLimits& own_groups() {
  static const GroupLimits limits;
  return limits;
}

}  // namespace

GroupLimits::GroupLimits(const std::filesystem::path& root) {
  // A line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    // The path starts with "/", which stands for the top.
    for (const std::filesystem::path& step : std::filesystem::path(path)) {
      group /= step.relative_path();
      memory_bytes =
          std::min({memory_bytes, limit_in(group / "memory.max"), limit_in(group / "memory.high"),
                    limit_in(group / "memory.limit_in_bytes")});
      cores =
          std::min({cores, cores_from(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1)),
                    cores_from(limit_in(group / "cpu.cfs_quota_us"),
                               limit_in(group / "cpu.cfs_period_us"))});
      tasks = std::min(tasks, limit_in(group / "pids.max"));
    }
  }
}

std::size_t host_memory() {
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  // Under an address limit, half is left to the threads.
  return static_cast<std::size_t>(
      std::min({physical, own_groups().memory_bytes, addresses_left() / 2}));
}

int host_threads() {
  const char* granted = std::getenv("SLURM_CPUS_PER_TASK");
  // Half of the tasks are left for compilers, gnuplot and the user's other processes.
  const double most = std::min({allowed_cores(), std::ceil(own_groups().cores),
                                as_number(granted == nullptr ? "" : granted).value_or(no_limit),
                                std::min(own_groups().tasks, soft_limit(RLIMIT_NPROC)) / 2,
                                addresses_left() / 4 / thread_address_bytes});
  return static_cast<int>(std::max(most, 1.0));
}

}  // namespace spikevote
