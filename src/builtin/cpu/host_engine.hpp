#pragma once

#include <algorithm>

#include "builtin/cpu/engine.hpp"
#include "support/threads.hpp"

namespace spikevote::cpu {

/// Spreads a batch over threads. `Synapses` holds one network's weights and runs trials on them.
template <class Synapses>
class HostBatch final : public TrialBatch {
 public:
  HostBatch(int threads, std::span<const Model> models, std::span<const NetworkState> states)
      : threads_(threads) {
    for (std::size_t i = 0; i < models.size(); ++i) {
      networks_.emplace_back(models[i], states[i]);
      learned_.push_back(states[i].learned);
    }
  }

  void advance(std::span<Job> jobs) override {
    std::vector<Slice> slices;
    for (Job& job : jobs) {
      const std::int64_t trials = job.series.trials;
      job.log.resize(job.series.line.size * trials);
      // When the networks are few, their test trials keep the other threads busy.
      const auto wanted = divide_up<std::int64_t>(threads_.count(), std::ssize(jobs));
      const auto count = job.series.independent() ? std::clamp<std::int64_t>(trials, 1, wanted) : 1;
      for (std::int64_t k = 0; k < count; ++k) {
        slices.push_back({&job, static_cast<int>(trials * k / count),
                          static_cast<int>(trials * (k + 1) / count), learned_[job.network]});
      }
    }
    threads_.for_each(slices.size(), [&](std::size_t k) {
      auto& [job, first, end, learned] = slices[k];
      networks_[job->network].run(*job, first, end, learned);
      if (first == 0 && job->series.first.test)
        job->clamped = networks_[job->network].count_clamped(*job);
    });
    for (const Slice& slice : slices) {
      LearningState& learned = learned_[slice.job->network];
      if (!slice.job->series.independent()) learned = slice.learned;
      learned.non_finite |= slice.learned.non_finite;
      slice.job->learned = learned;
    }
  }

  NetworkState state(std::size_t network) override {
    NetworkState state = networks_[network].state();
    state.learned = learned_[network];
    return state;
  }

 private:
  /// Some trials of a job.
  struct Slice {
    Job* job;
    int first;
    int end;
    LearningState learned;
  };

  Threads threads_;
  std::vector<Synapses> networks_;
  std::vector<LearningState> learned_;
};

template <class Synapses>
class HostEngine final : public TrialEngine {
 public:
  explicit HostEngine(int threads) : threads_(threads > 0 ? threads : host_threads()) {}

  [[nodiscard]] std::string backend() const override { return Synapses::backend; }
  [[nodiscard]] std::string description() const override {
    return Synapses::method() + ", " + std::to_string(threads_) +
           (threads_ == 1 ? " thread" : " threads");
  }
  [[nodiscard]] std::size_t capacity() const override { return host_memory() / 4 * 3; }
  [[nodiscard]] Footprint footprint(const Model& model) const override {
    return Synapses::footprint(model);
  }
  [[nodiscard]] std::size_t full_batch() const override { return std::size_t{8} * threads_; }

  std::unique_ptr<TrialBatch> load(std::span<const Model> models,
                                   std::span<const NetworkState> states) override {
    // Networks too large for a workspace on every thread get fewer threads.
    std::size_t held = 0;
    std::size_t scratch = 1;
    for (const Model& model : models) {
      held += footprint(model).network;
      scratch = std::max(scratch, footprint(model).scratch);
    }
    const std::size_t affordable = (capacity() - std::min(held, capacity())) / scratch;
    const auto threads = static_cast<int>(std::clamp<std::size_t>(affordable, 1, threads_));
    return std::make_unique<HostBatch<Synapses>>(threads, models, states);
  }

 private:
  int threads_;
};

}  // namespace spikevote::cpu
