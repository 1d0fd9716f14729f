#include "run/benchmark.hpp"

#include <fmt/format.h>

#include "run/simulate.hpp"
#include "run/trial_timer.hpp"
#include "study/read.hpp"
#include "support/portable.hpp"

namespace spikevote {
namespace {

Study study_of(std::vector<std::string> settings, std::size_t networks, int learning_trials,
               int blocks) {
  settings.insert(settings.begin(),
                  {fmt::format("runs={}", networks), fmt::format("protocol.blocks={}", blocks),
                   fmt::format("protocol.learning_trials={}", learning_trials),
                   fmt::format("protocol.test_trials={}", divide_up(learning_trials, 4))});
  return parse_study("", {.overrides = settings});
}

Progress time_study(Study study, const Hardware& hardware) {
  Store store;
  const Start start(study, {});
  PendingNetworks pending(study, store, start, {});
  return simulate(study, pending, store, hardware, {});
}

}  // namespace

const std::vector<Workload>& standard_workloads() {
  const std::string democratic = "lateral.strength=0";
  static const std::vector<Workload> all{
      {"democratic", {democratic}, 4096, 512},
      {"lateral", {}, 4096, 512},
      {"paper", {"sweep.lateral.strength=[0,0.325]"}, 16, 512},
      {"small", {"neuron.cells=64", "input.cells=128", "trial.duration_ms=64"}, 6336, 512},
      {"large", {"neuron.cells=1024", "input.cells=1024"}, 528, 32},
      {"long", {"neuron.cells=360", "input.cells=360", "trial.duration_ms=1000"}, 528, 32},
      {"noise", {"learning.noise_mv=0.0005"}, 3168, 64},
      {"overlap", {"input.overlap_rad=0.5"}, 3168, 64},
      {"wide-hat", {"lateral.width_cells=14"}, 3168, 64},
  };
  return all;
}

Timing time_workload(const Workload& workload, const std::vector<std::string>& overrides,
                     const HardwareOptions& options) {
  Study warm_up = study_of(workload.settings, 1, 1, 1);
  choose_numerics(warm_up, options);
  const Hardware hardware(warm_up, options);
  time_study(warm_up, hardware);

  const Engine& engine = *hardware.engines().front();
  const int slowdown = engine.backend() == "reference" ? 32 : 1;
  const int learning_trials = std::max(workload.learning_trials / slowdown, 1);
  const std::size_t networks =
      engine.backend() == "cuda" ? workload.networks : engine.full_batch(*warm_up.point(0)) / 4;
  std::vector<std::string> settings = workload.settings;
  settings.insert(settings.end(), overrides.begin(), overrides.end());
  const Study study = study_of(settings, networks, learning_trials, 10);
  const Progress end = time_study(study, hardware);
  return {hardware.description(), study.networks(),
          study.parameters.integer("protocol.learning_trials"), end.trials_done, end.seconds};
}

Timing time_model(Study study, const HardwareOptions& options) {
  choose_numerics(study, options);
  const Hardware hardware(study, options);
  hardware.check_fits(study);
  Engine& engine = *hardware.engines().front();
  const auto point = study.point(0);
  const std::int64_t trials = point->outlines.front().learning_trials;
  TrialTimer(engine, point, 1).time(Position::Step::learning, 1);
  TrialTimer timer(engine, point, study.settings.runs());
  const TrialTimer::Outcome outcome = timer.time(Position::Step::learning, trials);
  return {engine.description(), timer.networks(), trials,
          outcome.trials,       outcome.seconds,  outcome.steps};
}

}  // namespace spikevote
