#include "kernels/model_device.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdint>

#include <array>
#include <vector>
#include "kernels/stream_memory.hpp"

namespace spikevote::gpu {
namespace {

/// The driver loads code in the same way in every version of CUDA. The runtime has it open by now.
template <class Function, class... Arguments>
CUresult driver(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<Function*>(dlsym(library, name))(arguments...);
}

void check_driver(CUresult status, const char* doing) {
  check_cuda(static_cast<cudaError_t>(status), doing);
}

/// How a kernel is started for some teams.
struct Configuration {
  Configuration(TeamShape shape, int teams, bool as_clusters, void* stream) {
    if (as_clusters) {
      attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      attribute.value.clusterDim = {static_cast<unsigned>(shape.blocks), 1, 1};
    } else {
      attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
      attribute.value.cooperative = 1;
    }
    const unsigned blocks =
        shape.is_lane ? (teams + shape.threads - 1) / shape.threads : teams * shape.blocks;
    whole = {blocks,
             1,
             1,
             static_cast<unsigned>(shape.threads),
             1,
             1,
             static_cast<unsigned>(shape.shared_bytes),
             static_cast<CUstream>(stream),
             &attribute,
             shape.blocks > 1 ? 1U : 0U};
  }

  CUlaunchAttribute attribute{};
  CUlaunchConfig whole{};
};

void set_attribute(CUfunction function, CUfunction_attribute attribute, int value) {
  check_driver(
      driver<decltype(cuFuncSetAttribute)>("cuFuncSetAttribute", function, attribute, value),
      "preparing the model's code");
}

bool has_room_for_a_cluster(CUfunction function, TeamShape shape) {
  set_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  const Configuration configuration(shape, 1, true, nullptr);
  int clusters = 0;
  return driver<decltype(cuOccupancyMaxActiveClusters)>("cuOccupancyMaxActiveClusters", &clusters,
                                                        function,
                                                        &configuration.whole) == CUDA_SUCCESS &&
         clusters > 0;
}

/// Makes one stream wait for all that another has been given so far.
void order(cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "starting trials");
  const std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> owner(event, cudaEventDestroy);
  check_cuda(cudaEventRecord(event, earlier), "starting trials");
  check_cuda(cudaStreamWaitEvent(later, event), "starting trials");
}

}  // namespace

void select_device(int index) {
  if (const std::string trouble = trouble_after_fork(); !trouble.empty())
    throw std::runtime_error("these networks are on a GPU, and " + trouble);
  check_cuda(cudaSetDevice(index), "selecting the device");
}

std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "querying memory");
  return free;
}

std::shared_ptr<std::byte> allocate(std::size_t bytes) {
  void* memory = detail::allocate_in(cudaStreamPerThread, bytes + 1);
  std::shared_ptr<std::byte> owner(static_cast<std::byte*>(memory),
                                   [](void* held) { detail::free_in(cudaStreamPerThread, held); });
  check_cuda(cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread), "clearing memory");
  return owner;
}

std::shared_ptr<std::byte> allocate_on_host(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped), "making room for records");
  return {static_cast<std::byte*>(memory), cudaFreeHost};
}

void wait() { check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "running trials"); }

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (bytes > 0)
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread), "copying");
  wait();
}

void copy_rows(Rows to, Rows from, std::size_t bytes, std::size_t count) {
  if (std::max(to.pitch_bytes, from.pitch_bytes) <= INT32_MAX) {
    check_cuda(cudaMemcpy2DAsync(to.first, to.pitch_bytes, from.first, from.pitch_bytes, bytes,
                                 count, cudaMemcpyDefault, cudaStreamPerThread),
               "copying");
    return wait();
  }
  for (std::size_t k = 0; k < count; ++k) {
    copy_bytes(static_cast<std::byte*>(to.first) + k * to.pitch_bytes,
               static_cast<std::byte*>(from.first) + k * from.pitch_bytes, bytes);
  }
}

Kernel::Kernel(const std::string& cubin, const char* name, TeamShape shape) : shape_(shape) {
  CUmodule module = nullptr;
  check_driver(driver<decltype(cuModuleLoadData)>("cuModuleLoadData", &module, cubin.data()),
               "loading the model's code");
  module_.reset(module,
                [](CUmodule held) { driver<decltype(cuModuleUnload)>("cuModuleUnload", held); });
  CUfunction function = nullptr;
  check_driver(
      driver<decltype(cuModuleGetFunction)>("cuModuleGetFunction", &function, module, name),
      "loading the model's code");
  set_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                static_cast<int>(shape.shared_bytes));
  function_ = function;
  if (shape.blocks == 1) return;
  uses_clusters_ = shape.may_cluster && has_room_for_a_cluster(function, shape);
  if (uses_clusters_) return;
  int device = 0;
  check_cuda(cudaGetDevice(&device), "querying the device");
  teams_at_once_ = std::max(describe_device(device).multiprocessors / shape.blocks, 1);
}

void Kernel::start(void* launches, int count, int teams, void* stream) const {
  for (int first = 0, end = 0; first < teams; first = end) {
    end = first + std::min(teams - first, teams_at_once_);
    const Configuration configuration(shape_, end - first, uses_clusters_, stream);
    std::array<void*, 4> arguments{static_cast<void*>(&launches), &count, &first, &end};
    check_driver(driver<decltype(cuLaunchKernelEx)>("cuLaunchKernelEx", &configuration.whole,
                                                    static_cast<CUfunction>(function_),
                                                    arguments.data(), nullptr),
                 shape_.blocks == 1 ? "starting trials"
                                    : "starting several blocks for one network. Try --team 1");
  }
}

void start(std::span<const Work> works) {
  constexpr std::size_t most_streams = 32;
  std::vector<std::shared_ptr<CUstream_st>> streams;
  for (std::size_t k = 0; works.size() > 1 && k < std::min(works.size(), most_streams); ++k) {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "starting trials");
    streams.emplace_back(stream, cudaStreamDestroy);
    order(cudaStreamPerThread, stream);
  }
  for (std::size_t k = 0; const auto& [kernel, launches, count, teams] : works)
    kernel->start(launches, count, teams,
                  streams.empty() ? cudaStreamPerThread : streams[k++ % most_streams].get());
  for (const auto& stream : streams) order(stream.get(), cudaStreamPerThread);
}

}  // namespace spikevote::gpu
