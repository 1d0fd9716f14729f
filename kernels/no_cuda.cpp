#include "kernels/engine.hpp"
#include "kernels/model_device.hpp"
#include "support/error.hpp"

namespace spikevote::gpu {

std::string trouble_after_fork() { return ""; }

Devices find_devices() {
  return {{},
          "this build has no CUDA back end; run tools/build with the CUDA Toolkit's nvcc on PATH"};
}

std::unique_ptr<TrialEngine> make_engine(const Options& /*options*/) {
  throw InputError(find_devices().why_none);
}

// With no device to select, nothing gets as far as the others.
void select_device(int /*index*/) { throw InputError(find_devices().why_none); }
std::size_t free_memory() { return 0; }
std::shared_ptr<std::byte> allocate(std::size_t /*bytes*/) { return nullptr; }
std::shared_ptr<std::byte> allocate_on_host(std::size_t /*bytes*/) { return nullptr; }
void wait() {}
void copy_bytes(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {}
void copy_rows(Rows /*to*/, Rows /*from*/, std::size_t /*bytes*/, std::size_t /*count*/) {}
Kernel::Kernel(const std::string& /*cubin*/, const char* /*name*/, TeamShape shape)
    : shape_(shape) {}
void Kernel::start(void* /*launches*/, int /*count*/, int /*teams*/, void* /*stream*/) const {}
void start(std::span<const Work> /*works*/) {}

}  // namespace spikevote::gpu
