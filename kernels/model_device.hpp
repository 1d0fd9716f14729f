#pragma once

// What compiled models need of a GPU, without CUDA's headers. Work goes to the calling thread's
// stream.

#include <cstddef>
#include <memory>
#include <string>

#include <span>
#include "kernels/devices.hpp"

namespace spikevote::gpu {

/// Later calls on this thread use it.
void select_device(int index);
std::size_t free_memory();

/// It starts as zeros.
std::shared_ptr<std::byte> allocate(std::size_t bytes);
/// Memory of the host's that a running kernel can read and write. Its contents are not set.
std::shared_ptr<std::byte> allocate_on_host(std::size_t bytes);

/// For this thread's earlier work. A copy waits too, but holds up other threads' copies meanwhile.
void wait();

/// Between host and device, either way. It waits for all earlier work.
void copy_bytes(void* to, const void* from, std::size_t bytes);

/// Evenly spaced pieces of memory.
struct Rows {
  void* first;
  std::size_t pitch_bytes;
};
/// Likewise, for `bytes` of each of `count` rows.
void copy_rows(Rows to, Rows from, std::size_t bytes, std::size_t count);

/// The threads that run one network.
struct TeamShape {
  int threads = 1;  ///< Of a block.
  int blocks = 1;
  bool is_lane = false;  ///< Each thread is a team of its own.
  bool may_cluster = false;
  std::size_t shared_bytes = 0;
};

/// A kernel in a cubin. Its arguments are an array, that array's size, and a range of teams.
///
/// Blocks that wait for each other must all be running. So they are started as a cluster if the
/// card has room for one, and otherwise cooperatively. Either way the driver sees to that, or
/// refuses.
class Kernel {
 public:
  Kernel(const std::string& cubin, const char* name, TeamShape shape);

  [[nodiscard]] bool uses_clusters() const { return uses_clusters_; }

  void start(void* launches, int count, int teams, void* stream) const;

 private:
  std::shared_ptr<void> module_;
  bool uses_clusters_ = false;
  // A build without CUDA has no use for these.
  [[maybe_unused]] void* function_ = nullptr;
  [[maybe_unused]] TeamShape shape_;
  [[maybe_unused]] int teams_at_once_ = 1 << 24;
};

struct Work {
  const Kernel* kernel;
  void* launches;
  int count;
  int teams = 0;
};

/// They run side by side, after this thread's earlier work and before its later work.
void start(std::span<const Work> works);

}  // namespace spikevote::gpu
