// Turns the protocol's orders into jobs, and their logs into measures.

#include <algorithm>
#include <cmath>
#include <list>
#include <utility>

#include "language/engine.hpp"
#include "language/failure.hpp"
#include "language/signs_of_life.hpp"
#include "language/state.hpp"
#include "language/tracks.hpp"
#include "language/watcher.hpp"

namespace spikevote::language {
namespace {

const Program& program_of(const Network& network) { return *as_model(*network.point).program; }

class ModelBatch final : public Batch {
 public:
  ModelBatch(ModelEngine& engine, std::span<Network> networks)
      : networks_(networks), results_(program_of(networks.front()).results) {
    std::vector<Blueprint> blueprints;
    // The first phase makes a network, since a state's first value can fill a delay's ring.
    for (const Network& network : networks) {
      const ModelPoint& point = as_model(*network.point);
      old_wiring_.push_back(has_old_wiring(network.history.state));
      blueprints.push_back({&point, &point.settings.front(), network.run, old_wiring_.back()});
    }
    simulations_ = engine.make(blueprints);
    for (std::size_t k = 0; k < networks.size(); ++k) {
      History& history = networks[k].history;
      const State state = std::exchange(history.state, {});
      if (history.has_failed()) continue;
      if (!state.empty()) restore(program_of(networks[k]), (*simulations_)[k], state);
      if (history.position.done > 0)
        simulations_->set_sums(k, history.sums[kind_of(history.position)]);
    }
    form_cohorts();
  }

  [[nodiscard]] std::size_t cohort_size(std::size_t first) const override {
    return cohorts_.at(first).size;
  }

  void advance(std::span<Order> orders) override {
    std::vector<Job> jobs;
    std::mutex mutex;
    std::list<Watcher> watchers;
    for (Order& order : orders) {
      Network& first = networks_[order.network];
      const Cohort& cohort = cohorts_.at(order.network);
      for (std::size_t k = 0; k < cohort.size && first.history.position == Position(); ++k)
        keep_block(networks_[order.network + k], 0, *simulations_, order.network + k);
      if (first.history.position == Position()) watch_weights(first, *simulations_, order.network);
      const auto trial = first.point->recording.chosen_trial(first, order);
      Job job = job_for(order);
      if (trial) {
        job.watched = &as_model(*first.point).watched;
        job.watch = std::ref(watchers.emplace_back(first, *trial, mutex));
      }
      for (const auto& [network, end] : cohort.living) {
        job.network = network;
        job.count = end - network;
        jobs.push_back(job);
      }
    }

    if (std::exchange(sums_changed_, false)) simulations_->set_sums(0, sums_);
    sums_.clear();
    if (!jobs.empty()) simulations_->run(jobs);
    for (Watcher& watcher : watchers) watcher.finish();
    for (std::span<const Job> left = jobs; Order& order : orders) {
      const std::size_t count = cohorts_.at(order.network).living.size();
      record(left.first(count), order);
      left = left.subspan(count);
    }
  }

  void settle(std::size_t first) override {
    follow(first);
    if (networks_[first].history.position.done > 0) fetch_sums(first);
  }

  State state(std::size_t network) override {
    if (networks_[network].history.has_failed()) return {.floats = {{"", {}}}};
    return state_of(program_of(networks_[network]), (*simulations_)[network], old_wiring_[network]);
  }

 private:
  struct Cohort {
    std::size_t size = 0;
    std::map<std::size_t, std::size_t> living;  ///< The ends of its stretches, by their starts.
  };

  static const char* kind_of(Position position) {
    return position.step == Position::Step::testing ? "test" : "learning";
  }

  void form_cohorts() {
    const auto moment = [](const Network& network) {
      return std::tie(network.point, network.history.position, network.history.test_trial,
                      network.history.learning_trial);
    };
    for (std::size_t first = 0, end = 1; first < networks_.size(); first = end++) {
      const bool runs_apart = as_model(*networks_[first].point).runs_apart();
      while (!runs_apart && end < networks_.size() &&
             moment(networks_[end]) == moment(networks_[first]))
        ++end;
      Cohort& cohort = cohorts_[first] = {end - first, {{first, end}}};
      for (std::size_t k = first; k < end; ++k) {
        if (networks_[k].history.has_failed()) retire(cohort, k);
      }
    }
  }

  /// A network that has failed gets no more jobs, and so frees its place.
  static void retire(Cohort& cohort, std::size_t network) {
    const auto stretch = std::prev(cohort.living.upper_bound(network));
    if (network + 1 < stretch->second) cohort.living[network + 1] = stretch->second;
    stretch->second = network;
    if (stretch->first == network) cohort.living.erase(stretch);
  }

  void follow(std::size_t first) {
    const History& leader = networks_[first].history;
    for (Network& network : networks_.subspan(first + 1, cohorts_.at(first).size - 1)) {
      network.history.position = leader.position;
      network.history.test_trial = leader.test_trial;
      network.history.learning_trial = leader.learning_trial;
    }
  }

  /// The engine's sums are fetched for the whole batch at once, since cohorts can be small.
  void fetch_sums(std::size_t first) {
    if (sums_.empty()) sums_ = simulations_->sums(0, networks_.size());
    const char* kind = kind_of(networks_[first].history.position);
    for (const auto& [start, end] : cohorts_.at(first).living) {
      for (std::size_t k = start; k < end; ++k) {
        const std::span<double> own = sums_of(k);
        networks_[k].history.sums[kind].assign(own.begin(), own.end());
      }
    }
  }

  std::span<double> sums_of(std::size_t network, std::size_t count = 1) {
    return std::span(sums_).subspan(2 * results_.size() * network, 2 * results_.size() * count);
  }

  void record(std::span<const Job> jobs, Order& order) {
    Network& first = networks_[order.network];
    const Position position = first.history.position;
    const bool is_test = position.step == Position::Step::testing;
    for (const Job& job : jobs) {
      order.steps += job.steps;
      for (const auto& [network, outcome] : job.troubles)
        note_failure(order.network, network, job, outcome);
    }
    if (as_model(*first.point).runs_apart())
      keep_trials(first, jobs.empty() ? unrun(order) : jobs.front(), *simulations_,
                  order.ends_step());
    if (!order.ends_step()) return;

    const std::size_t size = cohorts_.at(order.network).size;
    follow(order.network);
    fetch_sums(order.network);
    std::ranges::fill(sums_of(order.network, size), 0);
    sums_changed_ = true;
    if (!is_test) watch_weights(first, *simulations_, order.network);
    for (std::size_t k = order.network; k < order.network + size; ++k) {
      if (is_test) {
        finish_test(networks_[k].history, *first.point);
      } else {
        keep_block(networks_[k], position.block + 1, *simulations_, k);
      }
    }
  }

  /// What a network that had already failed would have been asked.
  Job unrun(Order& order) const {
    Job job = job_for(order);
    job.troubles[job.network] = {};
    return job;
  }

  void note_failure(std::size_t first, std::size_t index, const Job& job, const Outcome& outcome) {
    Network& network = networks_[index];
    const std::optional<Failure> failure = failure_of(program_of(network), *job.setting, outcome);
    if (!failure) return;
    if (failure->kind == Failure::Kind::limit ||
        (failure->kind == Failure::Kind::mistake && !network.fails_alone))
      throw NetworkError(index, failure->cause);
    network.history.failed_block = networks_[first].history.position.block + (job.learning ? 1 : 0);
    network.history.failure = failure->cause;
    retire(cohorts_.at(first), index);
  }

  Job job_for(Order& order) const {
    const ModelPoint& point = as_model(*networks_[order.network].point);
    const History& history = networks_[order.network].history;
    const auto [block, step, done] = history.position;
    const bool test = step == Position::Step::testing;
    auto floats = static_cast<double>(1 + 2 * results_.size());
    const Cadence cadence = test ? Cadence::by_test_trial : Cadence::by_trial;
    for (const Track& track : point.recording.tracks)
      floats += track.cadence == cadence ? track.width() : 0;
    const auto lines = static_cast<std::int64_t>(16e6 / floats / networks_.size());
    const bool logs = point.recording.has(cadence);
    order.trials = std::min(order.trials, logs ? std::max<std::int64_t>(lines, 1) : INT32_MAX);
    return {.network = order.network,
            .setting = &point.settings[phase_index(point.phases, block)],
            .learning = !test,
            .discards = test,
            .first_trial = (test ? history.test_trial : history.learning_trial) + done,
            .first_number = (test ? 0 : history.learning_trial) + done,
            .trials = static_cast<int>(order.trials),
            .checks_state = test && done == 0,
            .probes = test ? point.test_probes : point.trial_probes,
            .logs = logs,
            .adds_up = true};
  }

  void finish_test(History& history, const Point& point) const {
    const bool tested = point.outline_at(history.position.block).test_trials > 0;
    std::vector<double>& sums = history.sums[tested ? "test" : "learning"];
    sums.resize(2 * results_.size());
    for (std::size_t k = 0; k < results_.size(); ++k) {
      const Result& result = results_[k];
      const bool known = !history.has_failed() && sums[2 * k + 1] > 0;
      history.measures[result.name].push_back(
          known ? result.unit.shown(sums[2 * k] / sums[2 * k + 1]) : std::nan(""));
      if (result.rate_of == none || !known || sums[2 * k] != 0) continue;
      if (const auto& learned = history.sums["learning"]; !learned.empty() && learned[2 * k] != 0)
        note_firing_in_learning(result, history);
    }
    history.sums.clear();
  }

  std::span<Network> networks_;
  const std::vector<Result>& results_;  ///< They are the same in every variant of the model.
  std::unique_ptr<Simulations> simulations_;
  std::vector<bool> old_wiring_;
  std::map<std::size_t, Cohort> cohorts_;  ///< By their first networks.
  std::vector<double> sums_;  ///< A copy of the engine's, if one was needed since it last ran.
  bool sums_changed_ = false;
};

}  // namespace

std::unique_ptr<Batch> ModelEngine::load(std::span<Network> networks) {
  return std::make_unique<ModelBatch>(*this, networks);
}

}  // namespace spikevote::language
