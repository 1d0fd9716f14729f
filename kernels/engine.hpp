#pragma once

// The CUDA back end, without CUDA's headers. In a build without CUDA there are no devices.

#include "model/engine.hpp"

namespace spikevote::gpu {

struct Device {
  int index = 0;
  std::string name;
  int architecture = 0;  ///< 90 for sm_90.
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
};

struct Devices {
  std::vector<Device> usable;
  std::string why_none;
};

Devices find_devices();

struct Options {
  int device = 0;
  MathMode math = MathMode::exact;
  int sharers = 1;  ///< The number of engines that share this device's memory.
  /// Acts as if a multiprocessor had only this much shared memory. 0 for no cap.
  std::size_t shared_memory_cap = 0;
};

/// An engine and its batches belong to one thread at a time.
std::unique_ptr<Engine> make_engine(const Options& options);

}  // namespace spikevote::gpu
