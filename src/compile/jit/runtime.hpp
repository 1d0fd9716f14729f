#pragma once

#include <string>

#include "compile/target.hpp"

namespace spikevote::compile {

/// The function that the host calls in generated code.
inline constexpr const char* entry_name = "spikevote_launch";

/// The text of src/numerics and kernels/model, as a team's generated code needs it.
std::string runtime_source(const Target& target, const Team& team);

}  // namespace spikevote::compile
