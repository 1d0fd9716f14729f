#pragma once

#include "compile/jit/host_compiler.hpp"
#include "compile/target.hpp"
#include "language/engine.hpp"

namespace spikevote::compile {

std::unique_ptr<language::ModelEngine> make_cpu_engine(const EngineOptions& hardware,
                                                       const InstructionSet& set,
                                                       Options options = {});
std::unique_ptr<language::ModelEngine> make_gpu_engine(const EngineOptions& hardware,
                                                       Options options = {});

}  // namespace spikevote::compile
