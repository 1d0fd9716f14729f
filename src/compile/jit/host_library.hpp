#pragma once

#include <string>

namespace spikevote::compile {

/// A shared library. It is loaded from memory, so no folder need allow programs, and no file can
/// change under it.
class HostLibrary {
 public:
  /// Throws std::runtime_error if it can't be loaded, or lacks the function.
  HostLibrary(const std::string& binary, const char* function_name);
  HostLibrary(const HostLibrary&) = delete;
  HostLibrary& operator=(const HostLibrary&) = delete;
  ~HostLibrary() { unload(); }

  template <class... Arguments>
  void call(Arguments... arguments) const {
    reinterpret_cast<void (*)(Arguments...)>(function_)(arguments...);
  }

 private:
  void unload();

  int file_;
  std::string path_;
  void* handle_ = nullptr;
  void* function_ = nullptr;
};

}  // namespace spikevote::compile
