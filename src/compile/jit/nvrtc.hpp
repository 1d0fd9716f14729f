#pragma once

// NVRTC is loaded when it is first needed, so that the program starts without it. It needs no GPU.

#include <functional>
#include <string>

namespace spikevote::compile {

bool has_nvrtc();

/// Calls load() with code for a GPU of this architecture, such as 90. That is machine code if NVRTC
/// knows the architecture, and otherwise PTX for an earlier one, which the driver compiles.
void compile_for_gpu(const std::string& source, int architecture,
                     const std::function<void(const std::string& code)>& load);

}  // namespace spikevote::compile
