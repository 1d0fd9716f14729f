#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace spikevote {

/// Called again and again while a lock is awaited: once with a notice, and otherwise with no text.
/// It can end the wait by throwing.
using Waiting = std::function<void(const std::string& notice)>;

/// An advisory lock on a file. The system frees it however the process ends, and a forked child
/// has no share in it. On a file system without locks it holds nothing.
class Lock {
 public:
  enum Kind : std::uint8_t { sole, shared, sole_waiting };

  Lock(const std::filesystem::path& path, Kind kind, const Waiting& waiting = {});
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() = default;

  [[nodiscard]] bool holds() const { return holds_; }

 private:
  /// An open file that a forked child closes at once.
  struct Descriptor {
    explicit Descriptor(const std::filesystem::path& path);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number = -1;
  };

  Descriptor file_;
  bool holds_ = true;
};

}  // namespace spikevote
