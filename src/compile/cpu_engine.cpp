#include <boost/align/aligned_allocator.hpp>

#include "compile/engines.hpp"
#include "compile/module.hpp"
#include "numerics/flush_subnormals.hpp"

namespace spikevote::compile {
namespace {

using HostModules = Modules<std::shared_ptr<const HostLibrary>>;

class CpuSimulation final : public language::HostSimulation {
 public:
  CpuSimulation(const HostModules& modules, const language::Blueprint& blueprint)
      : modules_(modules),
        point_(*blueprint.point),
        module_(modules.of(point_)),
        run_(blueprint.run),
        room_(room_for(point_.members)) {
    use(*blueprint.setting);
    do {
      extents_ = module_.layout().extents(*setting_, room_);
      memory_.assign(extents_.back().offset, 0);
      std::vector<float> report(room_.size());
      make(report.data());
      counts_ = counts_in(report);
    } while (make_room(*point_.program, counts_, room_));
  }

  std::vector<float> read(int variable) override {
    return read_variable(module_.layout(), variable, buffer(variable), counts_);
  }
  std::vector<float> ends(int group, bool pre) override {
    return read_ends(module_.layout(), group, pre, memory_.data(), extents_, counts_);
  }
  void write(int variable, std::span<const float> values) override {
    write_variable(module_.layout(), variable, buffer(variable), counts_, values);
  }

  void run(language::Job& job) override {
    if (job.setting != setting_) {
      use(*job.setting);
      make(nullptr);
    }
    job.log.resize(2 * point_.program->results.size() * job.trials);
    const Picks picks(module_.layout(), job.probes, room_);
    std::vector<float> probed(picks.floats_for(job));
    generated::Launch launch = launch_for(job, run_);
    launch.log = job.log.data();
    launch.picks = job.probes.empty() ? nullptr : picks.list().data();
    launch.probed = probed.data();
    call(purpose_of(job), launch);
    take_outcome(launch, job);
    picks.hand_over(probed.data(), counts_, job);
  }

 private:
  std::span<float> buffer(int variable) {
    const auto [offset, size] = module_.layout().extent_of(variable, extents_);
    return std::span(memory_).subspan(offset, size);
  }

  void use(const language::Setting& setting) {
    setting_ = &setting;
    prepared_ = {};
    tables_.clear();
    for (const auto& table : setting.tables)
      tables_.push_back({table->values.data(), table->rows, table->columns});
  }

  /// Without a report, only the constants are made.
  void make(float* report) {
    generated::Launch launch = launch_for({.setting = setting_}, run_);
    launch.log = report;
    launch.connects = report != nullptr;
    call(Purpose::make, launch);
  }

  void call(Purpose purpose, generated::Launch& launch) {
    auto& [function, values] = prepared_.at(static_cast<int>(purpose));
    if (function == nullptr) {
      function = modules_.binary(point_, purpose).get();
      values = module_.fixed_values(purpose, *setting_);
    }
    launch.common = launch.memory = memory_.data();
    launch.parameters = values.data();
    launch.tables = tables_.data();
    launch.extents = extents_.data();
    const numerics::FlushSubnormals flushing;
    function->call(&launch);
  }

  const HostModules& modules_;
  const language::ModelPoint& point_;
  const Module& module_;
  std::uint32_t run_;
  std::vector<std::size_t> room_;
  Counts counts_;
  const language::Setting* setting_ = nullptr;
  std::array<std::pair<const HostLibrary*, std::vector<float>>, purposes>
      prepared_;  ///< By purpose.
  std::vector<generated::TableView> tables_;
  std::vector<generated::Extent> extents_;
  std::vector<float, boost::alignment::aligned_allocator<float, 128>> memory_;
};

class CpuEngine final : public language::HostEngine {
 public:
  CpuEngine(int threads, const InstructionSet& set, Options options)
      : HostEngine(threads),
        set_name_(set.name),
        modules_({.width = set.width}, options, [set](const Module& module, Purpose purpose) {
          return host_compiler().compile(module.whole_source(purpose), set);
        }) {}

  [[nodiscard]] std::string backend() const override { return "cpu"; }
  [[nodiscard]] std::string description() const override {
    return set_name_ + ", " + threads().text();
  }
  [[nodiscard]] std::vector<std::string> warnings() const override {
    return host_compiler().passed_over;
  }
  [[nodiscard]] Footprint footprint(const Point& point) const override {
    return {modules_.of(language::as_model(point)).bytes(language::as_model(point))};
  }
  void prepare(const Point& point) override { modules_.prepare(language::as_model(point)); }

  [[nodiscard]] std::string describe_synapses(const language::ModelPoint& point,
                                              int group) const override {
    return explain(modules_.of(point).plan(Purpose::learn), group);
  }
  [[nodiscard]] std::string source(const language::ModelPoint& point) const override {
    return modules_.of(point).code(Purpose::learn).source;
  }

 private:
  std::unique_ptr<language::HostSimulation> make_one(
      const language::Blueprint& blueprint) override {
    return std::make_unique<CpuSimulation>(modules_, blueprint);
  }

  std::string set_name_;
  HostModules modules_;
};

}  // namespace

std::unique_ptr<language::ModelEngine> make_cpu_engine(int threads, const InstructionSet& set,
                                                       Options options) {
  return std::make_unique<CpuEngine>(threads, set, options);
}

}  // namespace spikevote::compile
