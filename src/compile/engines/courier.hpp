#pragma once

#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "compile/engines/machine.hpp"

namespace spikevote::compile {

/// While it lives, a thread passes on what a GPU's watched networks put in their mailboxes. That
/// thread never calls the driver, so it can't be held up by the kernels that wait for it.
class Courier {
 public:
  /// Gives each watched task a mailbox. The kernels must have ended before it is destroyed.
  explicit Courier(std::span<Task> tasks);

 private:
  /// Returns whether there was any.
  [[nodiscard]] bool deliver_mail() const;

  std::vector<const Task*> watched_;
  std::shared_ptr<std::byte> mailboxes_;
  std::jthread thread_;
};

}  // namespace spikevote::compile
