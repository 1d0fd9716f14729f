#pragma once

#include "model/engine.hpp"

namespace spikevote::cpu {

/// The SIMD engine. With 0 threads it takes every core that the process may use.
std::unique_ptr<Engine> make_engine(int threads = 0);

/// The oracle: dense, in double, and slow.
std::unique_ptr<Engine> make_reference_engine(int threads = 0);

/// The host's physical memory, in bytes.
std::size_t host_memory();

}  // namespace spikevote::cpu
