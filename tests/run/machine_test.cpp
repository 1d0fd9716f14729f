// What a run may use of its machine.

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>

#include "run/hardware.hpp"
#include "support/allowance.hpp"
#include "support/atomic_file.hpp"
#include "support/error.hpp"

namespace spikevote {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

GroupLimits limits_among(const std::map<std::string, std::string>& files) {
  const auto root = std::filesystem::temp_directory_path() / ("groups-" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    write_file(root / name, text);
  }
  const GroupLimits limits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST(ControlGroups, TheTightestAncestorCountsInVersion2) {
  const auto limits = limits_among({{"proc/self/cgroup", "0::/job/step\n"},
                                    {"sys/fs/cgroup/job/memory.max", "2000000\n"},
                                    {"sys/fs/cgroup/job/cpu.max", "max 100000\n"},
                                    {"sys/fs/cgroup/job/step/memory.max", "max\n"},
                                    {"sys/fs/cgroup/job/step/cpu.max", "250000 100000\n"},
                                    {"sys/fs/cgroup/other/memory.max", "5\n"},
                                    {"sys/fs/cgroup/pids.max", "40\n"}});
  EXPECT_EQ(limits.memory_bytes, 2e6);
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.tasks, 40);
}

TEST(ControlGroups, AContainerSeesOnlyTheTopInVersion1) {
  const auto limits =
      limits_among({{"proc/self/cgroup", "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n"},
                    {"sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  EXPECT_EQ(limits.memory_bytes, 3e6);
  EXPECT_EQ(limits.cores, 0.5);
  EXPECT_TRUE(std::isinf(limits.tasks));
}

/// This machine's GPUs, if it has any, after one that can't be used.
gpu::Devices with_a_broken_gpu() {
  gpu::Devices devices = gpu::find_devices();
  devices.troubles.clear();
  devices.usable.insert(devices.usable.begin(), {.index = 99});
  return devices;
}

TEST(Hardware, WarnsOfAnUnusableGpuAndTakesWhatWorks) {
  const bool has_gpu = !gpu::find_devices().usable.empty();
  const Hardware hardware(Study(), {}, with_a_broken_gpu);
  EXPECT_THAT(hardware.description(), StartsWith(has_gpu ? "cuda" : "cpu"));
  EXPECT_THAT(hardware.warnings(), ElementsAre(StartsWith(has_gpu ? "a GPU is left out: GPU 99: "
                                                                  : "no GPU is used: GPU 99: ")));
  EXPECT_THROW(Hardware(Study(), {.devices = {99}}, with_a_broken_gpu), std::runtime_error);
}

}  // namespace
}  // namespace spikevote
