#pragma once

#include "compile/engines/engines.hpp"
#include "compile/jit/nvrtc.hpp"
#include "language/family.hpp"

namespace spikevote::compile {

/// A model in the language, on all three back ends.
class CompiledFamily final : public language::ModelFamily {
 public:
  using ModelFamily::ModelFamily;

  [[nodiscard]] std::string lacks(std::string_view backend) const override {
    if (backend == "cuda" && !has_nvrtc())
      return "models need NVRTC on a GPU. Install the CUDA Toolkit, or put libnvrtc on "
             "LD_LIBRARY_PATH";
    if (backend != "cpu" || !host_compiler().command.empty()) return "";
    std::string text =
        "models need a C++ compiler on a CPU. Install g++ or clang++, or name one in CXX";
    for (const std::string& fault : host_compiler().passed_over) text += "\n  " + fault;
    return text;
  }

  [[nodiscard]] std::unique_ptr<Engine> engine(const EngineOptions& options) const override {
    if (options.backend == "cuda") return make_gpu_engine(options);
    if (options.backend == "cpu") return make_cpu_engine(options, instruction_sets().front());
    return language::make_interpreter_engine(options.threads);
  }
};

}  // namespace spikevote::compile
