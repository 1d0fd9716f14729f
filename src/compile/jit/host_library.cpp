#include "compile/jit/host_library.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cfenv>
#include <fstream>
#include <stdexcept>

namespace spikevote::compile {

HostLibrary::HostLibrary(const std::string& binary, const char* function_name)
    : file_(memfd_create("spikevote-model", MFD_CLOEXEC)),
      path_("/proc/self/fd/" + std::to_string(file_)) {
  std::ofstream(path_, std::ios::binary) << binary;
  // A library that was linked for fast arithmetic changes this thread's when it is loaded.
  std::fenv_t arithmetic{};
  std::fegetenv(&arithmetic);
  handle_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  std::fesetenv(&arithmetic);
  if (handle_ != nullptr) function_ = dlsym(handle_, function_name);
  if (function_ != nullptr) return;
  const std::string cause = dlerror();
  unload();
  throw std::runtime_error("can't load the compiled code: " + cause);
}

void HostLibrary::unload() {
  if (handle_ != nullptr) dlclose(handle_);
  // The loader knows a library by its path, so that must stay taken while the library does.
  if (handle_ == nullptr || dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr) close(file_);
}

}  // namespace spikevote::compile
