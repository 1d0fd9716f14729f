#pragma once

#include <functional>
#include <memory>
#include <string>

namespace spikevote {

/// Some of the CPU's threads, of which the caller's is one. One thread at a time may use it.
///
/// It is our own, since the libraries' pools hang or lose their threads in a forked child, and
/// since they don't promise that tasks which wait for each other all run.
class Threads {
 public:
  /// With 0 it takes every core that the process may use.
  explicit Threads(int count);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

  [[nodiscard]] int count() const { return count_; }
  /// Such as "2 threads".
  [[nodiscard]] std::string text() const;

  /// Calls action(0) ... action(size - 1), each on whichever thread is free. Up to count() of them
  /// run at once. If one throws, no more are begun, and the exception comes out of this call.
  void for_each(std::size_t size, const std::function<void(std::size_t)>& action) const;

 private:
  class Pool;
  void forget_parents_pool() const;

  int count_;
  mutable std::unique_ptr<Pool> pool_;
};

}  // namespace spikevote
