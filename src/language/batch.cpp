// Turns the protocol's orders into jobs, and their logs into measures.

#include <algorithm>
#include <cmath>
#include <utility>

#include "language/engine.hpp"
#include "language/tracks.hpp"

namespace spikevote::language {
namespace {

class ModelBatch final : public Batch {
 public:
  ModelBatch(ModelEngine& engine, std::span<Network> networks)
      : networks_(networks), program_(*as_model(*networks.front().point).program) {
    std::vector<Blueprint> blueprints;
    // The first phase makes a network, since a state's first value can fill a delay's ring.
    for (const Network& network : networks) {
      const ModelPoint& point = as_model(*network.point);
      blueprints.push_back({&point, &point.settings.front(), network.run});
    }
    simulations_ = engine.make(blueprints);
    for (std::size_t k = 0; k < networks.size(); ++k)
      restore(program_, *simulations_, k, std::exchange(networks[k].history.state, {}));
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
      jobs.push_back(job_for(order));
      if (trial) chosen.emplace_back(jobs.back(), *trial);
    }
    keep_steps(networks_, *simulations_, std::move(chosen));
    simulations_->run(jobs);
    for (std::size_t k = 0; k < jobs.size(); ++k) record(jobs[k], orders[k]);
  }

  State state(std::size_t network) override {
    State state{.floats = {{"", {}}}};  // Even with no `state`, a network can go on from this.
    for (int variable = 0; variable < std::ssize(program_.variables); ++variable) {
      if (program_.variables[variable].kind != Variable::Kind::state) continue;
      std::vector<float>& values = state.floats[program_.name_of(variable)] =
          (*simulations_)[network].read(variable);
      for (float& value : values) value += 0.0F;  // Back ends differ in the sign of a zero.
    }
    return state;
  }

 private:
  void record(const Job& job, Order& order) {
    check_no_fault(program_, job);
    Network& network = networks_[job.network];
    order.steps = job.steps;
    add_trials(job, network.history);
    if (job.learning) keep_trials(network, job);
    if (!order.ends_step()) return;
    if (!job.learning) return finish_test(network.history, *network.point);
    keep_block(network, network.history.position.block + 1, *simulations_, job.network);
  }

  Job job_for(Order& order) const {
    const ModelPoint& point = as_model(*networks_[order.network].point);
    const History& history = networks_[order.network].history;
    const auto [block, step, done] = history.position;
    const bool test = step == Position::Step::testing;
    auto floats = static_cast<double>(1 + 2 * program_.results.size());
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
    std::vector<double>& sums = history.sums[job.learning ? "learning" : "test"];
    sums.resize(2 * program_.results.size());
    bool finite = job.finite;
    for (std::span<const float> line = job.log; !line.empty(); line = line.subspan(sums.size())) {
      for (std::size_t at = 0; at < sums.size(); at += 2) {
        if (line[at + 1] == 0) continue;
        finite = finite && std::isfinite(line[at]);
        sums[at] += line[at];
        sums[at + 1] += 1;
      }
    }
    if (!finite && history.non_finite_block < 0)
      history.non_finite_block = history.position.block + (job.learning ? 1 : 0);
  }

  void finish_test(History& history, const Point& point) const {
    const bool tested = point.outline_at(history.position.block).test_trials > 0;
    std::vector<double>& sums = history.sums[tested ? "test" : "learning"];
    sums.resize(2 * program_.results.size());
    for (std::size_t k = 0; k < program_.results.size(); ++k) {
      const Result& result = program_.results[k];
      const bool known = history.non_finite_block < 0 && sums[2 * k + 1] > 0;
      history.measures[result.name].push_back(
          known ? result.unit.shown(sums[2 * k] / sums[2 * k + 1]) : std::nan(""));
    }
    history.sums.clear();
  }

  std::span<Network> networks_;
  const Program& program_;
  std::unique_ptr<Simulations> simulations_;
};

}  // namespace

std::unique_ptr<Batch> ModelEngine::load(std::span<Network> networks) {
  return std::make_unique<ModelBatch>(*this, networks);
}

}  // namespace spikevote::language
