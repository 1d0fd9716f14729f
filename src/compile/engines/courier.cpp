#include "compile/engines/courier.hpp"

#include <atomic>
#include <chrono>

#include "kernels/model_device.hpp"

namespace spikevote::compile {

Courier::Courier(std::span<Task> tasks) {
  const auto bytes_for = [](const Task& task) {
    return task.deliver ? sizeof(generated::Mailbox) + task.window_floats * sizeof(float) : 0;
  };
  std::size_t bytes = 0;
  for (const Task& task : tasks) bytes += bytes_for(task);
  if (bytes == 0) return;

  mailboxes_ = gpu::allocate_on_host(bytes);
  for (std::byte* next = mailboxes_.get(); Task& task : tasks) {
    if (!task.deliver) continue;
    task.launch.window.mailbox = new (next) generated::Mailbox{};
    next += bytes_for(task);
    watched_.push_back(&task);
  }
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (bool is_last = false; !is_last;) {
      is_last = stop.stop_requested();
      if (!deliver_mail() && !is_last) std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  });
}

bool Courier::deliver_mail() const {
  bool found = false;
  for (const Task* task : watched_) {
    generated::Mailbox* mailbox = task->launch.window.mailbox;
    const std::atomic_ref is_full(mailbox->is_full);
    if (is_full.load(std::memory_order_acquire) == 0) continue;
    task->deliver(reinterpret_cast<const float*>(mailbox + 1), mailbox->delivery);
    is_full.store(0, std::memory_order_release);
    found = true;
  }
  return found;
}

}  // namespace spikevote::compile
