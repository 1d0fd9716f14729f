#include <numeric>
#include <utility>

#include "compile/engines/compiled_engine.hpp"
#include "compile/engines/courier.hpp"
#include "compile/engines/engines.hpp"
#include "compile/jit/nvrtc.hpp"
#include "compile/jit/runtime.hpp"
#include "kernels/model_device.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

std::shared_ptr<const gpu::Kernel> kernel_for(const gpu::Device& device, const std::string& source,
                                              gpu::TeamShape shape) {
  std::shared_ptr<const gpu::Kernel> kernel;
  compile_for_gpu(source, device.architecture, [&](const std::string& code) {
    gpu::select_device(device.index);
    kernel = std::make_shared<gpu::Kernel>(code, entry_name, shape);
  });
  return kernel;
}

class Gpu final : public Machine {
 public:
  explicit Gpu(int device) : device_(device) {}

  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    gpu::select_device(device_);
    return gpu::allocate(bytes);
  }

  void copy(void* to, const void* from, std::size_t bytes) const override {
    gpu::select_device(device_);
    gpu::copy_bytes(to, from, bytes);
  }

  [[nodiscard]] bool is_apart() const override { return true; }

  void copy_strip(Strip strip, float* host, bool to_host) const override {
    gpu::select_device(device_);
    const std::size_t bytes = strip.size * sizeof(float);
    const gpu::Rows on_host{host, bytes};
    const gpu::Rows on_device{strip.first, strip.pitch * sizeof(float)};
    gpu::copy_rows(to_host ? on_host : on_device, to_host ? on_device : on_host, bytes,
                   strip.count);
  }

  /// Tasks with the same code share a kernel, and the kernels run side by side.
  void run(std::span<Task> tasks) const override {
    const Courier courier(tasks);
    std::map<const gpu::Kernel*, std::vector<Task*>> by_kernel;
    std::size_t counters = 0;
    for (Task& task : tasks) {
      by_kernel[static_cast<const gpu::Kernel*>(task.binary)].push_back(&task);
      if (task.routine->plan->team.blocks > 1) counters += task.launch.count;
    }
    const std::size_t bytes = tasks.size() * sizeof(generated::Launch);
    const auto memory =
        allocate(bytes + counters * generated::meeting_stride * sizeof(generated::Word));
    auto* meetings = reinterpret_cast<generated::Word*>(memory.get() + bytes);

    std::vector<generated::Launch> launches;
    std::vector<gpu::Work> works;
    for (const auto& [kernel, own] : by_kernel) {
      gpu::Work& work = works.emplace_back(
          gpu::Work{kernel, memory.get() + launches.size() * sizeof(generated::Launch),
                    static_cast<int>(own.size())});
      for (const Task* task : own) {
        generated::Launch& launch = launches.emplace_back(task->launch);
        launch.first_team = std::exchange(work.teams, work.teams + launch.count);
        launch.in_cluster = kernel->uses_clusters();
        if (task->routine->plan->team.blocks > 1)
          launch.meetings =
              std::exchange(meetings, meetings + static_cast<std::ptrdiff_t>(launch.count) *
                                                     generated::meeting_stride);
      }
    }
    gpu::copy_bytes(memory.get(), launches.data(), bytes);
    try {
      gpu::start(works);
    } catch (const std::exception&) {
      gpu::wait();  // Those that did start need the courier until they end.
      throw;
    }
    gpu::wait();
    gpu::copy_bytes(launches.data(), memory.get(), bytes);
    for (auto launch = launches.begin(); const auto& [kernel, own] : by_kernel) {
      for (Task* task : own) task->launch.steps = (launch++)->steps;
    }
  }

 private:
  int device_;
};

/// The workers of one device share their code.
std::shared_ptr<const Modules> modules_for(const gpu::Device& device, Target target, Demand demand,
                                           Options options) {
  static std::mutex mutex;
  static std::map<std::tuple<int, Target, Demand, Options>, std::weak_ptr<const Modules>> in_use;
  const std::scoped_lock lock(mutex);
  auto& known = in_use[{device.index, target, demand, options}];
  if (auto modules = known.lock()) return modules;

  // An NVRTC that loads but can't compile shows now, while another back end can still be chosen.
  kernel_for(device, std::string("extern \"C\" __global__ void ") + entry_name + "() {}", {});
  auto modules = std::make_shared<const Modules>(
      target, demand, options, [device, target](const Routine& routine) {
        const Team& team = routine.plan->team;
        return kernel_for(device, routine.whole_source(),
                          {.threads = team.threads,
                           .blocks = team.blocks,
                           .is_lane = team.is_lane(),
                           .may_cluster = team.blocks <= target.cluster,
                           .shared_bytes = routine.placement->chip_floats * sizeof(float)});
      });
  known = modules;
  return modules;
}

class GpuEngine final : public CompiledEngine {
 public:
  GpuEngine(const EngineOptions& hardware, Options options) {
    gpu::select_device(hardware.device);
    const gpu::Devices devices = gpu::find_devices();
    device_ = *std::ranges::find(devices.usable, hardware.device, &gpu::Device::index);
    capacity_ = gpu::free_memory() / 10 * 8 / hardware.sharers;
    const std::size_t cap = hardware.shared_memory_cap;
    const Target target{
        .gpu = true,
        .shared_bytes = cap == 0 ? device_.shared_bytes : std::min(cap, device_.shared_bytes),
        .cores = device_.multiprocessors,
        .cluster = device_.architecture >= 90 ? 16 : 0};
    machine = std::make_unique<Gpu>(device_.index);
    modules =
        modules_for(device_, target, {hardware.networks, hardware.runs, hardware.team}, options);
  }

  [[nodiscard]] std::string backend() const override { return "cuda"; }
  [[nodiscard]] std::string description() const override { return device_.name; }
  [[nodiscard]] std::size_t capacity() const override { return capacity_; }

  [[nodiscard]] std::size_t full_batch(const Point& point) const override {
    const Team& team = team_of(point);
    return std::size_t{32} * device_.multiprocessors * (team.is_lane() ? 32 : 1);
  }

 private:
  gpu::Device device_;
  std::size_t capacity_ = 0;
};

}  // namespace

std::unique_ptr<language::ModelEngine> make_gpu_engine(const EngineOptions& hardware,
                                                       Options options) {
  return std::make_unique<GpuEngine>(hardware, options);
}

}  // namespace spikevote::compile
