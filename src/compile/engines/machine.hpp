#pragma once

#include <functional>
#include "compile/engines/module.hpp"

namespace spikevote::compile {

/// A launch, with the code that carries it out.
struct Task {
  const Routine* routine;
  const void* binary;
  generated::Launch launch;
  /// For a watched trial: the size of its window, and who gets the window's contents on the host.
  /// That may be called on any thread, and must not throw.
  std::size_t window_floats = 0;
  std::function<void(const float* window, generated::Delivery)> deliver;
};

/// All that differs between a CPU and a GPU, once code is compiled.
class Machine {
 public:
  Machine() = default;
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  virtual ~Machine() = default;

  /// It starts as zeros.
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) const = 0;

  /// Between the host and the machine, either way.
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;

  /// The same part of the memories of some neighbouring networks.
  struct Strip {
    float* first;
    std::size_t pitch;  ///< The floats from one network to the next.
    std::size_t size;
    std::size_t count;
  };

  /// False if the host can use the machine's memory as its own.
  [[nodiscard]] virtual bool is_apart() const { return false; }
  virtual void copy_strip(Strip /*strip*/, float* /*host*/, bool /*to_host*/) const {}

  /// Waits for them, and leaves the steps that they took in their launches.
  virtual void run(std::span<Task> tasks) const = 0;
};

}  // namespace spikevote::compile
