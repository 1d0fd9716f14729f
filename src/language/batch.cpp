// Turns the protocol's orders into jobs, and their logs into measures.

#include <algorithm>
#include <cmath>
#include <utility>

#include "language/engine.hpp"
#include "language/failure.hpp"
#include "language/state.hpp"
#include "language/tracks.hpp"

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
      blueprints.push_back({&point, &point.settings.front(), network.run});
    }
    simulations_ = engine.make(blueprints);
    for (std::size_t k = 0; k < networks.size(); ++k) {
      const State state = std::exchange(networks[k].history.state, {});
      if (!state.empty() && !networks[k].history.has_failed())
        restore(program_of(networks[k]), (*simulations_)[k], state);
    }
  }

  void advance(std::span<Order> orders) override {
    std::vector<Job> jobs;
    jobs.reserve(orders.size());
    std::vector<std::pair<Job, std::int64_t>> chosen;
    for (Order& order : orders) {
      Network& network = networks_[order.network];
      if (network.history.position == Position())
        keep_block(network, 0, *simulations_, order.network);
      const auto trial = network.point->recording.chosen_trial(network, order);
      Job job = job_for(order);
      if (trial) chosen.emplace_back(job, *trial);
      if (!network.history.has_failed()) jobs.push_back(std::move(job));
    }
    keep_steps(networks_, *simulations_, std::move(chosen));
    if (!jobs.empty()) simulations_->run(jobs);
    for (auto job = jobs.begin(); Order& order : orders) {
      const bool has_run = job != jobs.end() && job->network == order.network;
      has_run ? record(*job++, order) : record(job_for(order), order);
    }
  }

  State state(std::size_t network) override {
    if (networks_[network].history.has_failed()) return {.floats = {{"", {}}}};
    return state_of(program_of(networks_[network]), (*simulations_)[network]);
  }

 private:
  void record(const Job& job, Order& order) {
    Network& network = networks_[job.network];
    note_failure(job, network);
    order.steps = job.steps;
    add_trials(job, network.history);
    if (job.learning) keep_trials(network, job, *simulations_);
    if (!order.ends_step()) return;
    if (!job.learning) return finish_test(network.history, *network.point);
    keep_block(network, network.history.position.block + 1, *simulations_, job.network);
  }

  static void note_failure(const Job& job, Network& network) {
    const std::optional<Failure> failure = failure_of(program_of(network), job);
    if (!failure) return;
    if (failure->kind == Failure::Kind::limit ||
        (failure->kind == Failure::Kind::mistake && !network.fails_alone))
      throw NetworkError(job.network, failure->cause);
    network.history.failed_block = network.history.position.block + (job.learning ? 1 : 0);
    network.history.failure = failure->cause;
  }

  Job job_for(Order& order) const {
    const ModelPoint& point = as_model(*networks_[order.network].point);
    const History& history = networks_[order.network].history;
    const auto [block, step, done] = history.position;
    const bool test = step == Position::Step::testing;
    auto floats = static_cast<double>(1 + 2 * results_.size());
    for (const Track& track : point.recording.tracks)
      floats += track.cadence == Cadence::by_trial && !test ? track.width() : 0;
    const auto lines = static_cast<std::int64_t>(16e6 / floats / networks_.size());
    order.trials = std::min(order.trials, std::max<std::int64_t>(lines, 1));
    return {.network = order.network,
            .setting = &point.settings[phase_index(point.phases, block)],
            .learning = !test,
            .discards = test,
            .first_trial = (test ? history.test_trial : history.learning_trial) + done,
            .first_number = (test ? 0 : history.learning_trial) + done,
            .trials = static_cast<int>(order.trials),
            .checks_state = test && done == 0,
            .probes = test ? std::span<const Probe>() : point.trial_probes};
  }

  /// The sums are, for each result, of its values and of the trials that count.
  void add_trials(const Job& job, History& history) const {
    if (history.has_failed()) return;
    std::vector<double>& sums = history.sums[job.learning ? "learning" : "test"];
    sums.resize(2 * results_.size());
    for (std::span<const float> line = job.log; !line.empty(); line = line.subspan(sums.size())) {
      for (std::size_t at = 0; at < sums.size(); at += 2) {
        if (line[at + 1] == 0) continue;
        sums[at] += line[at];
        sums[at + 1] += 1;
      }
    }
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
    }
    history.sums.clear();
  }

  std::span<Network> networks_;
  const std::vector<Result>& results_;  ///< They are the same in every variant of the model.
  std::unique_ptr<Simulations> simulations_;
};

}  // namespace

std::unique_ptr<Batch> ModelEngine::load(std::span<Network> networks) {
  return std::make_unique<ModelBatch>(*this, networks);
}

}  // namespace spikevote::language
