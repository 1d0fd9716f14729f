#include "compile/jit/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <stdexcept>
#include <vector>

#include <algorithm>
#include "compile/jit/cache.hpp"

namespace spikevote::compile {
namespace {

/// The version that this program was built with comes first, since the driver is known to run that.
void* nvrtc() {
  static void* const library = []() -> void* {
    const char* home = std::getenv("CUDA_HOME");
    const std::string name = "libnvrtc.so." SPIKEVOTE_CUDA_MAJOR;
    for (const std::string& path :
         {name, fmt::format("{}/lib64/{}", home != nullptr ? home : "/usr/local/cuda", name),
          SPIKEVOTE_CUDA_LIBRARIES "/" + name, std::string("libnvrtc.so")}) {
      if (void* found = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return found;
    }
    return nullptr;
  }();
  return library;
}

/// Calls one of its functions, all of which return 0 for success.
template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(nvrtc(), name));
  return function != nullptr && function(arguments...) == 0;
}

std::string fetch(void* program, const std::string& what) {
  std::size_t size = 0;
  call(fmt::format("nvrtcGet{}Size", what).c_str(), program, &size);
  std::string bytes(size, '\0');
  call(("nvrtcGet" + what).c_str(), program, bytes.data());
  return bytes;
}

/// The latest that NVRTC knows and that a card of this architecture can run.
int nearest_architecture(int architecture) {
  int count = 0;
  call("nvrtcGetNumSupportedArchs", &count);
  std::vector<int> known(count);
  call("nvrtcGetSupportedArchs", known.data());
  std::erase_if(known, [&](int other) { return other > architecture; });
  if (known.empty())
    throw std::runtime_error(fmt::format("this NVRTC has no code for sm_{}", architecture));
  return std::ranges::max(known);
}

}  // namespace

bool has_nvrtc() { return nvrtc() != nullptr; }

void compile_for_gpu(const std::string& source, int architecture,
                     const std::function<void(const std::string& code)>& load) {
  const int nearest = nearest_architecture(architecture);
  const bool is_native = nearest == architecture;
  const std::string target =
      fmt::format("--gpu-architecture={}_{}", is_native ? "sm" : "compute", nearest);
  const std::array options{target.c_str(),
                           is_native ? "-DSPIKEVOTE_NATIVE=1" : "-DSPIKEVOTE_NATIVE=0",
                           "--std=c++17",
                           "--fmad=false",
                           "--ftz=true",
                           "--device-as-default-execution-space",
                           "-w"};
  int major = 0;
  int minor = 0;
  call("nvrtcVersion", &major, &minor);
  load_cached(
      fmt::format("NVRTC {}.{} {}\n{}", major, minor, fmt::join(options, " "), source),
      [&] {
        void* program = nullptr;
        const bool compiled =
            call("nvrtcCreateProgram", &program, source.c_str(), "model.cu", 0, nullptr, nullptr) &&
            call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
        const char* form = is_native ? "CUBIN" : "PTX";
        std::string result = fetch(program, compiled ? form : "ProgramLog");
        call("nvrtcDestroyProgram", &program);
        if (!compiled)
          throw std::runtime_error("NVRTC could not compile the model. Try --backend cpu.\n" +
                                   result.substr(0, 4000));
        return result;
      },
      load);
}

}  // namespace spikevote::compile
