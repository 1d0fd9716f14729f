#include <utility>

#include "compile/engines.hpp"
#include "compile/module.hpp"
#include "compile/nvrtc.hpp"
#include "kernels/model_device.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

using GpuModules = Modules<std::shared_ptr<const gpu::Kernel>>;

std::shared_ptr<const gpu::Kernel> kernel_for(const gpu::Device& device, const std::string& source,
                                              int threads, std::size_t shared_bytes) {
  std::shared_ptr<const gpu::Kernel> kernel;
  compile_for_gpu(source, device.architecture, [&](const std::string& code) {
    gpu::select_device(device.index);
    kernel = std::make_shared<gpu::Kernel>(code, Generated::entry, threads, shared_bytes);
  });
  return kernel;
}

/// Small arrays that go to the device in one copy.
class Parcel {
 public:
  /// Returns the offset.
  template <class T>
  std::size_t add(std::span<const T> values) {
    const std::size_t offset = bytes_.size();
    bytes_.resize(offset + round_up<std::size_t>(values.size_bytes(), 16));
    std::ranges::copy(std::as_bytes(values), bytes_.begin() + static_cast<std::ptrdiff_t>(offset));
    return offset;
  }

  void send() {
    device_ = gpu::allocate(bytes_.size());
    gpu::copy_bytes(device_.get(), bytes_.data(), bytes_.size());
  }

  template <class T>
  [[nodiscard]] const T* at(std::size_t offset) const {
    return reinterpret_cast<const T*>(device_.get() + offset);
  }

 private:
  std::vector<std::byte> bytes_;
  std::shared_ptr<std::byte> device_;
};

class GpuSimulations final : public language::Simulations, language::Simulation {
 public:
  GpuSimulations(int device, const GpuModules& modules,
                 std::span<const language::Blueprint> blueprints)
      : device_(device), modules_(modules), program_(*blueprints.front().point->program) {
    std::vector<language::Job> jobs;
    for (const language::Blueprint& blueprint : blueprints) {
      auto [kind, is_new] = kinds_.try_emplace(blueprint.point);
      if (is_new)
        kind->second = {blueprint.point, &modules.of(*blueprint.point),
                        room_for(blueprint.point->members)};
      jobs.push_back({.network = networks_.size(), .setting = blueprint.setting});
      networks_.push_back({&kind->second, blueprint.setting, blueprint.run});
    }
    for (bool again = true; again;) {
      allocate();
      launch(jobs, true, true);
      again = false;
      for (const language::Job& job : jobs) {
        Held& network = networks_[job.network];
        network.counts = counts_in(job.log);
        again = make_room(program_, network.counts, network.kind->room) || again;
      }
    }
  }

  void run(std::span<language::Job> jobs) override {
    put_back();
    std::vector<language::Job> changes;
    for (const language::Job& job : jobs) {
      if (std::exchange(networks_[job.network].setting, job.setting) != job.setting)
        changes.push_back({job.network, job.setting});
    }
    if (!changes.empty()) {
      values_.clear();  // A new setting may have the address of one that is gone.
      launch(changes, true, false);
    }
    launch(jobs, false, false);
  }

  /// One network at a time has a copy on the host.
  language::Simulation& operator[](std::size_t network) override {
    if (held_ == &networks_[network]) return *this;
    put_back();
    held_ = &networks_[network];
    copy_.resize(held_->kind->extents.back().offset);
    gpu::copy_bytes(copy_.data(), held_->memory, copy_.size() * sizeof(float));
    return *this;
  }

  std::vector<std::vector<float>> read_all(int variable) override {
    std::vector<std::vector<float>> all;
    for_each_buffer(variable, true, false, [&](const Held& network, std::span<float> buffer) {
      all.push_back(
          read_variable(network.kind->module->layout(), variable, buffer, network.counts));
    });
    return all;
  }

  void write_all(int variable, std::span<const std::vector<float>> values) override {
    const bool shares_buffer = std::ranges::any_of(kinds_, [&](const auto& entry) {
      return entry.second.module->layout().field_of(variable) != none;
    });
    for_each_buffer(variable, shares_buffer, true,
                    [&](const Held& network, std::span<float> buffer) {
                      write_variable(network.kind->module->layout(), variable, buffer,
                                     network.counts, values[&network - networks_.data()]);
                    });
  }

 private:
  /// What the networks of one sweep point share.
  struct Kind {
    const language::ModelPoint* point;
    const Module* module;
    std::vector<std::size_t> room;
    std::vector<generated::Extent> extents;
  };

  struct Held {
    Kind* kind;
    const language::Setting* setting;
    std::uint32_t run;
    float* memory = nullptr;
    Counts counts;
  };

  /// What the launches with one setting and purpose share.
  struct Shared {
    const gpu::Kernel* kernel;
    const float* common;
    std::size_t values;
    std::size_t tables;
    std::size_t extents;
    Picks picks;
    std::size_t picks_at;
  };

  std::span<float> held_buffer(int variable) {
    const auto [offset, size] =
        held_->kind->module->layout().extent_of(variable, held_->kind->extents);
    return std::span(copy_).subspan(offset, size);
  }
  std::vector<float> read(int variable) override {
    return read_variable(held_->kind->module->layout(), variable, held_buffer(variable),
                         held_->counts);
  }
  std::vector<float> ends(int group, bool pre) override {
    return read_ends(held_->kind->module->layout(), group, pre, copy_.data(), held_->kind->extents,
                     held_->counts);
  }
  void write(int variable, std::span<const float> values) override {
    write_variable(held_->kind->module->layout(), variable, held_buffer(variable), held_->counts,
                   values);
    changed_ = true;
  }

  void put_back() {
    gpu::select_device(device_);
    if (std::exchange(changed_, false))
      gpu::copy_bytes(held_->memory, copy_.data(), copy_.size() * sizeof(float));
    held_ = nullptr;
  }

  /// Calls action(network, buffer) on the host. Neighbours that are laid out alike share one copy.
  template <class Action>
  void for_each_buffer(int variable, bool reads, bool writes, Action action) {
    put_back();
    for (auto first = networks_.begin(), last = first; first != networks_.end(); first = last) {
      const Kind& kind = *first->kind;
      last = std::find_if(first, networks_.end(), [&](const Held& other) {
        return other.kind->module != kind.module ||
               !std::ranges::equal(other.kind->extents, kind.extents, {},
                                   &generated::Extent::offset, &generated::Extent::offset);
      });
      const generated::Extent extent = kind.module->layout().extent_of(variable, kind.extents);
      const auto count = static_cast<std::size_t>(last - first);
      const std::size_t bytes = extent.size * sizeof(float);
      std::vector<float> host(count * extent.size);
      const gpu::Rows on_host{host.data(), bytes};
      const gpu::Rows on_device{first->memory + extent.offset,
                                kind.extents.back().offset * sizeof(float)};
      if (reads && bytes > 0) gpu::copy_rows(on_host, on_device, bytes, count);
      for (auto network = first; network != last; ++network)
        action(*network, std::span(host).subspan((network - first) * extent.size, extent.size));
      if (writes && bytes > 0) gpu::copy_rows(on_device, on_host, bytes, count);
    }
  }

  void allocate() {
    for (auto& [point, kind] : kinds_)
      kind.extents = kind.module->layout().extents(point->settings.front(), kind.room);
    std::size_t floats = 0;
    for (const Held& network : networks_) floats += network.kind->extents.back().offset;
    memory_.reset();
    memory_ = gpu::allocate(floats * sizeof(float));
    auto* next = reinterpret_cast<float*>(memory_.get());
    for (Held& network : networks_)
      network.memory = std::exchange(next, next + network.kind->extents.back().offset);
  }

  generated::TableView view_of(const language::Table& table) {
    std::shared_ptr<std::byte>& copy = tables_[&table];
    if (!copy) {
      copy = gpu::allocate(table.values.size() * sizeof(float));
      gpu::copy_bytes(copy.get(), table.values.data(), table.values.size() * sizeof(float));
    }
    return {reinterpret_cast<const float*>(copy.get()), table.rows, table.columns};
  }

  Shared share(const Held& network, const language::Job& job, Purpose purpose, Parcel& parcel) {
    std::vector<generated::TableView> views;
    for (const auto& table : network.setting->tables) views.push_back(view_of(*table));
    auto [values, is_new] = values_.try_emplace({network.setting, purpose});
    if (is_new) values->second = network.kind->module->fixed_values(purpose, *network.setting);
    const Picks picks(network.kind->module->layout(), job.probes, network.kind->room);
    return {modules_.binary(*network.kind->point, purpose).get(),
            network.memory,
            parcel.add<float>(values->second),
            parcel.add<generated::TableView>(views),
            parcel.add<generated::Extent>(network.kind->extents),
            picks,
            parcel.add(picks.list())};
  }

  /// One kernel for each module and purpose, with a block for each job.
  void launch(std::span<language::Job> jobs, bool makes, bool connects) {
    Parcel parcel;
    std::map<std::tuple<const language::Setting*, Purpose, bool>, Shared> shared;
    std::vector<std::pair<const Shared*, language::Job*>> order;
    std::size_t log_floats = 0;
    for (language::Job& job : jobs) {
      const Purpose purpose = makes ? Purpose::make : purpose_of(job);
      const std::tuple key(job.setting, purpose, job.probes.empty());
      auto entry = shared.find(key);
      if (entry == shared.end())
        entry = shared.try_emplace(key, share(networks_[job.network], job, purpose, parcel)).first;
      order.emplace_back(&entry->second, &job);
      job.log.resize(makes ? program_.groups.size() : 2 * program_.results.size() * job.trials);
      log_floats += job.log.size() + entry->second.picks.floats_for(job);
    }
    parcel.send();
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first->kernel; });

    const std::size_t launch_bytes = order.size() * sizeof(generated::Launch);
    const auto device = gpu::allocate(launch_bytes + log_floats * sizeof(float));
    auto* log = reinterpret_cast<float*>(device.get() + launch_bytes);
    std::vector<generated::Launch> launches;
    for (const auto& [own, job] : order) {
      generated::Launch& one = launches.emplace_back(launch_for(*job, networks_[job->network].run));
      one.memory = networks_[job->network].memory;
      one.common = own->common;
      one.parameters = parcel.at<float>(own->values);
      one.tables = parcel.at<generated::TableView>(own->tables);
      one.extents = parcel.at<generated::Extent>(own->extents);
      one.log = std::exchange(log, log + job->log.size());
      one.picks = job->probes.empty() ? nullptr : parcel.at<generated::Word>(own->picks_at);
      one.probed = std::exchange(log, log + own->picks.floats_for(*job));
      one.connects = connects;
    }
    gpu::copy_bytes(device.get(), launches.data(), launch_bytes);
    for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
      while (last < order.size() && order[last].first->kernel == order[first].first->kernel) ++last;
      order[first].first->kernel->launch(last - first,
                                         device.get() + first * sizeof(generated::Launch));
    }

    std::vector<float> logs(log_floats);
    gpu::copy_bytes(launches.data(), device.get(), launch_bytes);
    gpu::copy_bytes(logs.data(), device.get() + launch_bytes, log_floats * sizeof(float));
    const float* line = logs.data();
    for (std::size_t k = 0; k < order.size(); ++k) {
      language::Job& job = *order[k].second;
      std::copy_n(std::exchange(line, line + job.log.size()), job.log.size(), job.log.begin());
      take_outcome(launches[k], job);
      const Picks& picks = order[k].first->picks;
      picks.hand_over(std::exchange(line, line + picks.floats_for(job)),
                      networks_[job.network].counts, job);
    }
  }

  int device_;
  const GpuModules& modules_;
  const Program& program_;
  std::map<const language::ModelPoint*, Kind> kinds_;
  std::vector<Held> networks_;
  std::shared_ptr<std::byte> memory_;
  std::map<const language::Table*, std::shared_ptr<std::byte>> tables_;
  std::map<std::pair<const language::Setting*, Purpose>, std::vector<float>> values_;
  const Held* held_ = nullptr;
  std::vector<float> copy_;
  bool changed_ = false;
};

/// The workers of one device share their code.
std::shared_ptr<const GpuModules> modules_for(const gpu::Device& device, Target target,
                                              Options options) {
  static std::mutex mutex;
  static std::map<std::tuple<int, Target, Options>, std::weak_ptr<const GpuModules>> in_use;
  const std::scoped_lock lock(mutex);
  auto& known = in_use[{device.index, target, options}];
  if (auto modules = known.lock()) return modules;
  // An NVRTC that loads but can't compile shows now, while another back end can still be chosen.
  kernel_for(device, std::string("extern \"C\" __global__ void ") + Generated::entry + "() {}", 1,
             0);
  auto modules = std::make_shared<const GpuModules>(
      target, options, [device](const Module& module, Purpose purpose) {
        return kernel_for(device, module.whole_source(purpose), module.code(purpose).threads,
                          module.code(purpose).shared_bytes);
      });
  known = modules;
  return modules;
}

class GpuEngine final : public language::ModelEngine {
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
        .roomy = std::cmp_less_equal(hardware.networks, device_.multiprocessors)};
    modules_ = modules_for(device_, target, options);
  }

  [[nodiscard]] std::string backend() const override { return "cuda"; }
  [[nodiscard]] std::string description() const override { return device_.name; }
  [[nodiscard]] std::size_t capacity() const override { return capacity_; }
  [[nodiscard]] std::size_t full_batch() const override {
    return std::size_t{32} * device_.multiprocessors;
  }
  [[nodiscard]] Footprint footprint(const Point& point) const override {
    return {modules_->of(language::as_model(point)).bytes(language::as_model(point))};
  }
  void prepare(const Point& point) override { modules_->prepare(language::as_model(point)); }

  std::unique_ptr<language::Simulations> make(
      std::span<const language::Blueprint> blueprints) override {
    gpu::select_device(device_.index);
    return std::make_unique<GpuSimulations>(device_.index, *modules_, blueprints);
  }

  [[nodiscard]] std::string describe_synapses(const language::ModelPoint& point,
                                              int group) const override {
    return explain(modules_->of(point).plan(Purpose::learn), group);
  }
  [[nodiscard]] std::string source(const language::ModelPoint& point) const override {
    return modules_->of(point).code(Purpose::learn).source;
  }

 private:
  gpu::Device device_;
  std::size_t capacity_ = 0;
  std::shared_ptr<const GpuModules> modules_;
};

}  // namespace

std::unique_ptr<language::ModelEngine> make_gpu_engine(const EngineOptions& hardware,
                                                       Options options) {
  return std::make_unique<GpuEngine>(hardware, options);
}

}  // namespace spikevote::compile
