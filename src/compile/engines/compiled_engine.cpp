// Networks in a machine's memory, and the launches that a call's jobs become.

#include "compile/engines/compiled_engine.hpp"

#include <fmt/format.h>

#include <list>
#include <utility>

#include "compile/engines/access.hpp"
#include "compile/engines/strips.hpp"
#include "compile/engines/window.hpp"
#include "language/failure.hpp"
#include "support/error.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

using generated::Word;
using language::Job;

/// Small arrays that go to the machine in one copy.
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

  /// There is room for so many zeros after it, whose start it returns.
  float* send(const Machine& machine, std::size_t floats) {
    sent_ = machine.allocate(bytes_.size() + floats * sizeof(float));
    machine.copy(sent_.get(), bytes_.data(), bytes_.size());
    return reinterpret_cast<float*>(sent_.get() + bytes_.size());
  }

  template <class T>
  [[nodiscard]] const T* at(std::size_t offset) const {
    return reinterpret_cast<const T*>(sent_.get() + offset);
  }

 private:
  std::vector<std::byte> bytes_;
  std::shared_ptr<std::byte> sent_;
};

/// A job with no trials only checks the state, which any code can.
Purpose purpose_of(const language::ModelPoint& point, const Job& job) {
  if (job.watch) return job.learning ? Purpose::watch_learning : Purpose::watch_test;
  if (job.trials == 0) return usual_purpose(point);
  if (job.learning) return Purpose::learn;
  return job.discards ? Purpose::test : Purpose::act;
}

class CompiledSimulations final : public language::Simulations {
 public:
  CompiledSimulations(const Machine& machine, const Modules& modules,
                      std::span<const language::Blueprint> blueprints)
      : machine_(machine),
        modules_(modules),
        strips_(machine),
        groups_(blueprints.front().point->program->groups.size()),
        results_(blueprints.front().point->program->results.size()),
        sums_(machine.allocate(2 * results_ * blueprints.size() * sizeof(double))),
        troubles_(machine.allocate(2 * blueprints.size() * sizeof(generated::Trouble))) {
    std::vector<Job> jobs;
    for (const auto& [point, setting, run, has_old_wiring] : blueprints) {
      if (kinds_.empty() || kinds_.back().point != point)
        kinds_.push_back({point, &modules.of(*point), settings_.size(), 0, room_for(*point)});
      if (kinds_.back().count++ == 0 || setting != settings_.back() ||
          has_old_wiring != old_wiring_.back())
        jobs.push_back({.network = settings_.size(), .setting = setting, .count = 0});
      ++jobs.back().count;
      settings_.push_back(setting);
      old_wiring_.push_back(has_old_wiring);
    }
    for (bool again = true; again;) {
      allocate(blueprints);
      launch(jobs, Making::everything);
      again = false;
      for (const Job& job : jobs) again = take_counts(job) || again;
    }
  }

  void run(std::span<Job> jobs) override {
    strips_.put_back();
    std::vector<Job> changes;
    for (const Job& job : jobs) {
      if (settings_[job.network] == job.setting) continue;
      std::ranges::fill(std::span(settings_).subspan(job.network, job.count), job.setting);
      changes.push_back({.network = job.network, .setting = job.setting, .count = job.count});
    }
    if (!changes.empty()) {
      values_.clear();  // A new setting may have the address of one that is gone.
      launch(changes, Making::constants);
    }
    launch(jobs, Making::nothing);
  }

  language::Simulation& operator[](std::size_t network) override {
    const Kind& kind = kind_of(network);
    return view_.emplace(
        kind.module->layout(), *settings_[network], kind.extents, counts_of(network),
        [this, &kind, network](generated::Extent part, bool will_change) {
          return strips_.fetch({kind.memory_of(network) + part.offset, kind.floats(), part.size,
                                kind.alike_until - network},
                               will_change);
        });
  }

  [[nodiscard]] std::size_t size() const override { return settings_.size(); }

  std::vector<double> sums(std::size_t first, std::size_t count) override {
    std::vector<double> values(2 * results_ * count);
    machine_.copy(values.data(), sums_of(first), values.size() * sizeof(double));
    return values;
  }

  void set_sums(std::size_t first, std::span<const double> values) override {
    machine_.copy(sums_of(first), values.data(), values.size_bytes());
  }

 private:
  enum class Making : std::uint8_t { nothing, constants, everything };

  /// Neighbouring networks of one sweep point.
  struct Kind {
    [[nodiscard]] std::size_t floats() const { return extents.back().offset; }
    [[nodiscard]] float* memory_of(std::size_t network) const {
      return memory + (network - first) * floats();
    }

    const language::ModelPoint* point;
    const Module* module;
    std::size_t first;
    std::size_t count;
    std::vector<std::size_t> room;
    std::vector<generated::Extent> extents;
    float* memory = nullptr;
    std::size_t alike_until = 0;  ///< The end of the networks that are laid out as these are.
    std::array<const void*, purposes> binaries{};
  };

  /// What the launches with one setting and purpose share, mostly as offsets in a parcel.
  struct Shared {
    const float* common;
    std::size_t values;
    std::size_t tables;
    std::size_t extents;
    Picks picks;
    std::size_t picks_at;
  };

  Kind& kind_of(std::size_t network) {
    return *std::prev(std::ranges::upper_bound(kinds_, network, {}, &Kind::first));
  }

  [[nodiscard]] double* sums_of(std::size_t network) const {
    return reinterpret_cast<double*>(sums_.get()) + 2 * results_ * network;
  }

  [[nodiscard]] std::span<const Word> counts_of(std::size_t network) const {
    return counts_.empty() ? std::span<const Word>()
                           : std::span(counts_).subspan(network * 2 * groups_, 2 * groups_);
  }

  void allocate(std::span<const language::Blueprint> blueprints) {
    std::size_t floats = 0;
    for (Kind& kind : kinds_) {
      kind.extents = kind.module->layout().extents(kind.room);
      // A block's arrays start on cache lines, whatever kind came before.
      if (!kind.module->shape.team.is_lane()) floats += 32;
      floats += kind.floats() * kind.count;
    }
    memory_.reset();
    memory_ = machine_.allocate(floats * sizeof(float));

    std::vector<generated::Resident> residents;
    std::size_t next = 0;
    for (Kind& kind : kinds_) {
      if (!kind.module->shape.team.is_lane()) next = round_up<std::size_t>(next, 32);
      kind.memory = reinterpret_cast<float*>(memory_.get()) +
                    std::exchange(next, next + kind.floats() * kind.count);
      for (std::size_t k = kind.first; k < kind.first + kind.count; ++k)
        residents.push_back({kind.memory_of(k), blueprints[k].run});
    }
    residents_ = machine_.allocate(residents.size() * sizeof(generated::Resident));
    machine_.copy(residents_.get(), residents.data(),
                  residents.size() * sizeof(generated::Resident));

    for (auto kind = kinds_.rbegin(); kind != kinds_.rend(); ++kind) {
      const bool is_alike =
          kind != kinds_.rbegin() && kind[-1].module == kind->module &&
          std::ranges::equal(kind[-1].extents, kind->extents, {}, &generated::Extent::offset,
                             &generated::Extent::offset);
      kind->alike_until = is_alike ? kind[-1].alike_until : kind->first + kind->count;
    }
  }

  /// From the log of the job that made the networks. Returns whether they need more room.
  bool take_counts(const Job& job) {
    Kind& kind = kind_of(job.network);
    bool grown = false;
    if (!job.log.empty()) counts_.resize(size() * 2 * groups_);
    for (std::size_t k = 0; k < job.log.size(); ++k) {
      const Word count = counts_[job.network * 2 * groups_ + k] = numerics::to_bits(job.log[k]);
      const std::size_t which = k % (2 * groups_);
      if (count >= static_cast<Word>(numerics::Flaw::too_many))
        language::refuse_wiring(kind.module->model, static_cast<int>(which), numerics::Flaw{count});
      if (count <= kind.room[which]) continue;
      kind.room[which] = which < groups_ ? room_for(count) : count;
      grown = true;
    }
    return grown;
  }

  /// Where the machine can read an array that outlives these networks.
  template <class T>
  const T* resident(const std::vector<T>& values) {
    if (!machine_.is_apart()) return values.data();
    std::shared_ptr<std::byte>& copy = tables_[&values];
    if (!copy) {
      copy = machine_.allocate(values.size() * sizeof(T));
      machine_.copy(copy.get(), values.data(), values.size() * sizeof(T));
    }
    return reinterpret_cast<const T*>(copy.get());
  }

  Shared share(const Kind& kind, const Job& job, Purpose purpose, Parcel& parcel) {
    std::vector<generated::TableView> views;
    for (const auto& table : job.setting->tables)
      views.push_back({resident(table->values), table->rows, table->columns, table->depth});
    for (std::size_t k = 0; const auto& index : job.setting->indices) {
      if (index) views.resize(std::max(views.size(), k + 1));
      if (index) views[k].index = resident(*index);
      ++k;
    }
    auto [values, is_new] = values_.try_emplace({job.setting, purpose});
    if (is_new) values->second = (*kind.module)[purpose].fixed_values(*job.setting);
    const Picks picks(kind.module->layout(), job.probes, kind.room);
    return {kind.memory_of(job.network),
            parcel.add<float>(values->second),
            parcel.add<generated::TableView>(views),
            parcel.add<generated::Extent>(kind.extents),
            picks,
            parcel.add(picks.list())};
  }

  [[nodiscard]] std::size_t log_size(const Kind& kind, const Job& job, Making making) const {
    if (making == Making::nothing) return job.logs ? 2 * results_ * job.trials * job.count : 0;
    const bool reports = making == Making::everything &&
                         std::ranges::any_of(kind.module->model.groups, &Group::sparse);
    return reports ? 2 * groups_ * job.count : 0;
  }

  Task task_for(const Job& job, Making making) {
    Kind& kind = kind_of(job.network);
    const Purpose purpose =
        making == Making::nothing ? purpose_of(*kind.point, job) : Purpose::make;
    const void*& binary = kind.binaries.at(static_cast<int>(purpose));
    if (binary == nullptr) binary = modules_.binary(*kind.point, purpose);
    return {&(*kind.module)[purpose],
            binary,
            {.residents = reinterpret_cast<const generated::Resident*>(residents_.get()),
             .first = static_cast<Word>(job.network),
             .count = static_cast<int>(job.count),
             .sums = job.adds_up ? sums_of(0) : nullptr,
             .troubles = reinterpret_cast<generated::Trouble*>(troubles_.get()),
             .seed = job.setting->seed,
             .first_trial = job.first_trial,
             .first_number = job.first_number,
             .dt_ms = job.setting->dt_ms(),
             .trials = job.trials,

             .checks_state = job.checks_state,
             .connects = making == Making::everything,
             .has_old_wiring = old_wiring_[job.network]}};
  }

  /// All that comes back is one array: the number of troubles, and then each job's log and probes.
  void launch(std::span<Job> jobs, Making making) {
    Parcel parcel;
    std::map<std::tuple<const language::Setting*, const Routine*, bool>, Shared> shared;
    std::vector<const Shared*> shares;
    std::vector<Task> tasks;
    std::size_t floats = 1;
    for (Job& job : jobs) {
      const Routine* routine = tasks.emplace_back(task_for(job, making)).routine;
      const Kind& kind = kind_of(job.network);
      const std::tuple key(job.setting, routine, job.probes.empty());
      auto entry = shared.find(key);
      if (entry == shared.end())
        entry = shared.try_emplace(key, share(kind, job, routine->plan->purpose, parcel)).first;
      shares.push_back(&entry->second);
      job.log.resize(log_size(kind, job, making));
      floats += job.log.size() + entry->second.picks.floats_for(job);
    }

    float* const output = parcel.send(machine_, floats);
    float* next = output + 1;
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      generated::Launch& one = tasks[k].launch;
      one.common = shares[k]->common;
      one.parameters = parcel.at<float>(shares[k]->values);
      one.tables = parcel.at<generated::TableView>(shares[k]->tables);
      one.extents = parcel.at<generated::Extent>(shares[k]->extents);
      one.log = jobs[k].log.empty() ? nullptr : std::exchange(next, next + jobs[k].log.size());
      one.picks = jobs[k].probes.empty() ? nullptr : parcel.at<Word>(shares[k]->picks_at);
      one.probed = std::exchange(next, next + shares[k]->picks.floats_for(jobs[k]));
      one.trouble_count = reinterpret_cast<Word*>(output);
    }
    run_watching(jobs, tasks);

    std::vector<float> results(floats);
    machine_.copy(results.data(), output, floats * sizeof(float));
    take_troubles(jobs, numerics::to_bits(results[0]));
    const float* line = results.data() + 1;
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      Job& job = jobs[k];
      job.steps = static_cast<std::int64_t>(tasks[k].launch.steps);
      std::copy_n(std::exchange(line, line + job.log.size()), job.log.size(), job.log.begin());
      shares[k]->picks.hand_over(std::exchange(line, line + shares[k]->picks.floats_for(job)),
                                 counts_of(job.network), job);
    }
  }

  /// The windows take at most 64 MB together, and 2 MB each.
  void run_watching(std::span<const Job> jobs, std::span<Task> tasks) {
    const std::size_t floats = std::min<std::size_t>(
        8'000'000 / (1 + std::ranges::count_if(jobs, &Job::watched)), 1 << 18);
    std::list<WindowReader> readers;
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      if (!jobs[k].watch) continue;
      const Kind& kind = kind_of(jobs[k].network);
      readers.emplace_back(machine_, kind.module->layout(), jobs[k], tasks[k], floats,
                           counts_of(jobs[k].network), kind.room);
    }
    machine_.run(tasks);
    for (const WindowReader& reader : readers) reader.finish();
  }

  void take_troubles(std::span<Job> jobs, std::size_t count) const {
    if (count == 0) return;
    std::vector<generated::Trouble> troubles(count);
    machine_.copy(troubles.data(), troubles_.get(), count * sizeof(generated::Trouble));
    std::map<std::size_t, Job*> by_network;
    for (Job& job : jobs) by_network[job.network] = &job;
    for (const auto& [network, finished, non_finite, check, code] : troubles) {
      Job& job = *std::prev(by_network.upper_bound(network))->second;
      language::Outcome& outcome =
          job.troubles.try_emplace(network, language::Outcome{job.trials}).first->second;
      if (non_finite != none) {
        outcome.non_finite = non_finite;
      } else {
        outcome.finished = finished;
        outcome.fault = {check, code};
      }
    }
  }

  const Machine& machine_;
  const Modules& modules_;
  Strips strips_;
  std::size_t groups_;
  std::size_t results_;

  std::vector<Kind> kinds_;
  std::vector<const language::Setting*> settings_;  ///< That each network last ran with.
  std::vector<Word> counts_;                        ///< By network: see Launch::log.
  std::vector<bool> old_wiring_;
  std::map<std::pair<const language::Setting*, Purpose>, std::vector<float>> values_;
  std::optional<NetworkView> view_;

  // In the machine's memory.
  std::shared_ptr<std::byte> sums_;
  std::shared_ptr<std::byte> troubles_;
  std::shared_ptr<std::byte> memory_;
  std::shared_ptr<std::byte> residents_;
  std::map<const void*, std::shared_ptr<std::byte>> tables_;
};

}  // namespace

std::unique_ptr<language::Simulations> CompiledEngine::make(
    std::span<const language::Blueprint> blueprints) {
  return std::make_unique<CompiledSimulations>(*machine, *modules, blueprints);
}

}  // namespace spikevote::compile
