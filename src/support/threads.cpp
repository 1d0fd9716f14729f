#include "support/threads.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "support/allowance.hpp"
#include "support/text.hpp"

namespace spikevote {

class Threads::Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
    }
    has_work_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
  }

  void run(std::size_t threads, std::size_t size, const std::function<void(std::size_t)>& action) {
    while (helpers_.size() + 1 < threads) helpers_.emplace_back([this] { help(); });
    std::unique_lock lock(mutex_);
    action_ = &action;
    next_ = 0;
    size_ = size;
    stride_ = 1 + size / (64 * threads);
    has_work_.notify_all();
    work(lock);
    is_done_.wait(lock, [&] { return working_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  const pid_t process = getpid();

 private:
  void help() {
    for (std::unique_lock lock(mutex_); !is_closing_; work(lock))
      has_work_.wait(lock, [&] { return is_closing_ || next_ < size_; });
  }

  void work(std::unique_lock<std::mutex>& lock) {
    for (++working_; next_ < size_;) {
      const std::size_t end = std::min(next_ + stride_, size_);
      std::size_t k = std::exchange(next_, end);
      lock.unlock();
      try {
        for (; k < end; ++k) (*action_)(k);
        lock.lock();
      } catch (...) {
        lock.lock();
        if (!failure_) failure_ = std::current_exception();
        next_ = size_;
      }
    }
    if (--working_ == 0) is_done_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_done_;
  const std::function<void(std::size_t)>* action_ = nullptr;
  std::size_t next_ = 0;
  std::size_t size_ = 0;
  std::size_t stride_ = 1;  ///< Tasks that a thread takes at once.
  int working_ = 0;
  bool is_closing_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

Threads::Threads(int count) : count_(count > 0 ? count : host_threads()) {}

Threads::~Threads() { forget_parents_pool(); }

/// A forked child has the pool's memory but not its threads, so it can neither use nor join them.
void Threads::forget_parents_pool() const {
  if (pool_ && pool_->process != getpid()) std::ignore = pool_.release();
}

std::string Threads::text() const { return counted(count_, "thread"); }

void Threads::for_each(std::size_t size, const std::function<void(std::size_t)>& action) const {
  if (size == 1) return action(0);
  forget_parents_pool();
  if (!pool_) pool_ = std::make_unique<Pool>();
  if (size > 0) pool_->run(std::min<std::size_t>(count_, size), size, action);
}

}  // namespace spikevote
