#include "builtin/engine.hpp"

#include <algorithm>

#include "builtin/cpu/engine.hpp"
#include "builtin/recorder.hpp"
#include "builtin/tracks.hpp"
#include "kernels/engine.hpp"

namespace spikevote {
namespace {

State named_arrays(NetworkState state) {
  const LearningState& learned = state.learned;
  State named;
  named.floats["weights"] = std::move(state.weights_mv);
  named.doubles["precise weights"] = std::move(state.precise_weights_mv);
  named.doubles["learning"] = {static_cast<double>(learned.updates), learned.mean_reward,
                               learned.weight_min_mv, learned.weight_max_mv,
                               static_cast<double>(learned.non_finite)};
  return named;
}

NetworkState network_state(State named) {
  NetworkState state{std::move(named.floats["weights"]),
                     std::move(named.doubles["precise weights"])};
  if (const std::vector<double>& learned = named.doubles["learning"]; !learned.empty()) {
    state.learned = {static_cast<std::uint64_t>(learned.at(0)), static_cast<float>(learned.at(1)),
                     static_cast<float>(learned.at(2)), static_cast<float>(learned.at(3)),
                     static_cast<std::uint32_t>(learned.at(4))};
  }
  return state;
}

class BuiltinBatch final : public Batch {
 public:
  BuiltinBatch(TrialEngine& engine, std::span<Network> networks) : networks_(networks) {
    std::vector<NetworkState> states;
    for (Network& network : networks) {
      phases_.push_back(phase_index(network.point->phases, network.history.position.block));
      models_.emplace_back(as_builtin(*network.point).parameters[phases_.back()], network.run);
      states.push_back(network_state(std::exchange(network.history.state, {})));
    }
    trials_ = engine.load(models_, states);
  }

  void advance(std::span<Order> orders) override {
    std::vector<Job> jobs;
    jobs.reserve(orders.size());
    std::vector<std::optional<std::int64_t>> chosen;
    for (Order& order : orders) jobs.push_back(job_for(order, chosen.emplace_back()));
    trials_->advance(jobs);
    for (std::size_t k = 0; k < jobs.size(); ++k) record(jobs[k], orders[k], chosen[k]);
  }

  State state(std::size_t network) override { return named_arrays(trials_->state(network)); }

 private:
  using Step = Position::Step;

  /// Sets `chosen` to the trial, if its steps are kept.
  Job job_for(Order& order, std::optional<std::int64_t>& chosen) {
    Network& network = networks_[order.network];
    History& history = network.history;
    const BuiltinPoint& point = as_builtin(*network.point);
    const std::size_t phase = phase_index(point.phases, history.position.block);
    const Parameters& parameters = point.parameters[phase];
    Model& model = models_[order.network];
    if (std::exchange(phases_[order.network], phase) != phase)
      model = Model(parameters, network.run);
    if (history.position == Position()) keep_weights(network, 0, order.network, *trials_);

    const auto done = static_cast<std::uint64_t>(history.position.done);
    if (history.position.step == Step::tracing) {
      // A test trial is a pure function of its number, so it can be run again to be watched.
      order.trials = 1;
      const TrialId trial{true, history.test_trial + point.traced()[done]};
      return {order.network, parameters,
              TrialSeries(model, trial, 1, {.results = true, .traces = true})};
    }
    Recorder recorder(point, history);
    const bool test = history.position.step == Step::testing;
    LogOptions logged = test ? recorder.test_log() : recorder.learning_log();
    chosen = log_for_tracks(network, order, logged);
    const TrialId first{test, (test ? history.test_trial : history.learning_trial) + done};
    Job job(order.network, parameters, TrialSeries(model, first, 0, logged));
    constexpr std::size_t log_bytes = 128'000'000;
    const std::size_t lines =
        log_bytes / networks_.size() / (1 + job.series.line.size * sizeof(float));
    order.trials = std::clamp<std::int64_t>(static_cast<std::int64_t>(lines), 1, order.trials);
    job.series.trials = static_cast<int>(order.trials);
    if (logged.moments) job.moments = recorder.moments(model);
    return job;
  }

  void record(const Job& job, const Order& order, std::optional<std::int64_t> chosen) {
    Network& network = networks_[order.network];
    Recorder recorder(as_builtin(*network.point), network.history);
    const Step step = network.history.position.step;
    if (chosen) keep_steps(network, job, *chosen);
    if (step == Step::learning) {
      recorder.add_learning(job);
      keep_trials(network, job, *trials_);
      if (order.ends_step())
        keep_weights(network, network.history.position.block + 1, order.network, *trials_);
    }
    if (step == Step::tracing) recorder.add_trace(job);
    if (step == Step::testing) recorder.add_test(job);
    if (step == Step::testing && order.ends_step()) recorder.finish_test(job, *trials_);
  }

  std::span<Network> networks_;
  std::vector<std::size_t> phases_;  ///< That each model was made for.
  std::vector<Model> models_;
  std::unique_ptr<TrialBatch> trials_;
};

class BuiltinEngine final : public Engine {
 public:
  explicit BuiltinEngine(std::unique_ptr<TrialEngine> trials) : trials_(std::move(trials)) {}

  [[nodiscard]] std::string backend() const override { return trials_->backend(); }
  [[nodiscard]] std::string description() const override { return trials_->description(); }
  [[nodiscard]] std::size_t capacity() const override { return trials_->capacity(); }
  [[nodiscard]] std::size_t full_batch(const Point& /*point*/) const override {
    return trials_->full_batch();
  }

  [[nodiscard]] Footprint footprint(const Point& point) const override {
    Footprint largest;
    for (const Model& model : as_builtin(point).models) {
      const Footprint own = trials_->footprint(model);
      largest = {own.network, std::max(largest.scratch, own.scratch)};
    }
    return largest;
  }

  std::unique_ptr<Batch> load(std::span<Network> networks) override {
    return std::make_unique<BuiltinBatch>(*trials_, networks);
  }

 private:
  std::unique_ptr<TrialEngine> trials_;
};

std::unique_ptr<TrialEngine> make_trial_engine(const EngineOptions& options) {
  if (options.backend == "reference") return cpu::make_reference_engine(options.threads);
  if (options.backend == "cpu") return cpu::make_engine(options.threads);
  return gpu::make_engine({.device = options.device,
                           .math = options.fast_math ? MathMode::fast : MathMode::exact,
                           .sharers = options.sharers,
                           .shared_memory_cap = options.shared_memory_cap});
}

}  // namespace

std::unique_ptr<Engine> make_builtin_engine(const EngineOptions& options) {
  return std::make_unique<BuiltinEngine>(make_trial_engine(options));
}

}  // namespace spikevote
