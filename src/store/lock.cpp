#include "store/lock.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

namespace spikevote {
namespace {

struct LockFiles {
  static LockFiles& of_process() {
    static LockFiles files;
    return files;
  }

  LockFiles() {
    pthread_atfork([] { of_process().mutex.lock(); }, [] { of_process().mutex.unlock(); },
                   [] {
                     for (int* number : of_process().numbers) close(std::exchange(*number, -1));
                     of_process().mutex.unlock();
                   });
  }

  std::mutex mutex;
  std::set<int*> numbers;
};

std::string results_folder(const std::filesystem::path& lock) {
  return lock.parent_path().parent_path().string();
}

bool means_no_locks(int cause) {
  constexpr int not_supported_on_cray = 524;
  return cause == ENOSYS || cause == ENOLCK || cause == EOPNOTSUPP ||
         cause == not_supported_on_cray;
}

}  // namespace

Lock::Descriptor::Descriptor(const std::filesystem::path& path) {
  const std::scoped_lock no_fork(LockFiles::of_process().mutex);
  number = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (const int cause = errno; number < 0)
    throw std::system_error(cause, std::generic_category(),
                            "can't write to " + results_folder(path));
  LockFiles::of_process().numbers.insert(&number);
}

Lock::Descriptor::~Descriptor() {
  const std::scoped_lock no_fork(LockFiles::of_process().mutex);
  LockFiles::of_process().numbers.erase(&number);
  close(number);
}

Lock::Lock(const std::filesystem::path& path, Kind kind, const Waiting& waiting) : file_(path) {
  constexpr int tries_in_a_second = 50;
  for (int tries = 0; flock(file_.number, (kind == shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0;
       ++tries) {
    const int cause = errno;
    holds_ = !means_no_locks(cause);
    if (!holds_) return;
    if (cause != EWOULDBLOCK && cause != EINTR)
      throw std::system_error(cause, std::generic_category(), "can't lock " + results_folder(path));
    if (cause == EWOULDBLOCK && kind != sole_waiting)
      throw std::runtime_error(results_folder(path) + " is in use by another Spikevote process");
    if (waiting) {
      waiting(tries != tries_in_a_second
                  ? ""
                  : "waiting for another Spikevote process, which is writing in " +
                        results_folder(path));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1000 / tries_in_a_second));
  }
}

}  // namespace spikevote
