#pragma once

#include "family/engine.hpp"

namespace spikevote {

/// One of the built-in model's three trial engines, behind the interface that the runner knows.
std::unique_ptr<Engine> make_builtin_engine(const EngineOptions& options);

}  // namespace spikevote
