#include "run/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "run/simulate.hpp"
#include "run/trial_timer.hpp"
#include "support/allowance.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

using Share = PendingNetworks::Share;

// What the host spends besides simulating, as measured on one core of a recent Xeon.
constexpr double starting_s = 0.03;
constexpr double storing_s_per_network = 2e-5;
constexpr double storing_s_per_state_byte = 4e-9;
constexpr double recording_s_per_value = 1.5e-8;
constexpr double writing_s_per_value = 1.5e-8;
constexpr double program_bytes = 5e7;
constexpr double cuda_bytes = 5e8;

// On a CPU, one trial with more work than this would take too long to time. The gallery's large
// networks take from 3e-10 to 8e-10 s of a core for each unit of their work.
constexpr double most_work_timed = 2e9;
constexpr double usual_work_s = 5e-10;

/// What one point was found to cost.
struct Cost {
  Cost(Engine& engine, const Study& study, std::size_t index, std::size_t at_once, int threads) {
    const auto point = study.point(index);
    if (engine.backend() == "cpu" && point->outlines.front().trial_work > most_work_timed) {
      work_s = usual_work_s / threads;
      doubt = 4;
      return;
    }
    TrialTimer timer(engine, point, at_once);
    compiling_s = timer.compiling_s;
    network_s = timer.making_s / static_cast<double>(timer.networks());

    const auto [trials, work] = point->effort_before(study.end());
    const auto learning =
        static_cast<double>(point->learning_trials_before(study.settings.blocks()));
    double seconds = 0;
    for (const auto& [kind, count] : {std::pair(Position::Step::testing, trials - learning),
                                      std::pair(Position::Step::learning, learning)}) {
      TrialTimer::Outcome outcome;
      const std::int64_t all = std::llround(count);
      for (std::int64_t tried = 1; outcome.seconds < 0.03 && tried < 4 * all; tried *= 4)
        outcome = timer.time(kind, std::min(tried, all));
      if (count > 0) seconds += count * outcome.seconds / outcome.trials;
    }
    work_s = trials > 0 ? seconds / (trials * point->outlines.front().trial_work) : 0;
  }

  [[nodiscard]] double seconds_for(const Share& share) const {
    return share.networks * network_s + share.work * work_s;
  }

  double doubt = 1;  ///< The factor by which it may be wrong, if it wasn't timed.
  double compiling_s = 0;
  double network_s = 0;  ///< Making it, with its wiring.
  double work_s = 0;     ///< For a unit of PhaseOutline::trial_work.
};

/// Times the point with the most work, the first and the last, and then others that are evenly
/// spread along every axis, for a few seconds. The keys are places among the shares.
std::map<std::size_t, Cost> sampled_costs(Engine& engine, const Study& study,
                                          const std::vector<Share>& shares, std::size_t at_once,
                                          int threads) {
  std::vector<std::size_t> places{
      static_cast<std::size_t>(std::ranges::max_element(shares, {}, &Share::work) - shares.begin()),
      0, shares.size() - 1};
  for (int k = 1; k < 64; ++k)
    places.push_back(static_cast<std::size_t>(std::fmod(k * 0.618034, 1) * shares.size()));
  std::map<std::size_t, Cost> costs;
  const Stopwatch clock;
  for (const std::size_t place : places) {
    if (costs.size() >= 3 && clock.seconds() > 3) break;
    costs.try_emplace(place, engine, study, shares[place].point, at_once, threads);
  }
  return costs;
}

void add_time(Estimate& estimate, const Study& study, const std::vector<Share>& shares,
              const std::map<std::size_t, Cost>& costs) {
  double doubt = 1;
  for (const auto& [place, cost] : costs) doubt = std::max(doubt, cost.doubt);
  for (std::size_t place = 0; place < shares.size(); ++place) {
    std::vector<double> guesses;
    for (const auto& [sampled, cost] : costs) {
      if (sampled == place || !costs.contains(place))
        guesses.push_back(cost.seconds_for(shares[place]));
    }
    for (const double guess : guesses)
      estimate.seconds += guess / static_cast<double>(guesses.size());
    estimate.least_seconds += std::ranges::min(guesses) / doubt;
    estimate.most_seconds += std::ranges::max(guesses) * doubt;
  }
  // What was compiled for the timing is now in the cache.
  std::set<std::string> uncompiled;
  for (const auto& [shape, point] : study.survey.shapes) uncompiled.insert(point->sizes);
  double compiling_s = 0;
  for (const auto& [place, cost] : costs) {
    uncompiled.erase(study.point(shares[place].point)->sizes);
    compiling_s = std::max(compiling_s, cost.compiling_s);
  }
  const auto networks = static_cast<double>(estimate.networks);
  const double rest_s =
      compiling_s * uncompiled.size() + storing_s_per_network * networks +
      (keeps_final_state(study)
           ? storing_s_per_state_byte * study.survey.state_bytes * networks / study.points()
           : 0) +
      recording_s_per_value * study.survey.track_values * networks / study.networks();
  for (double* seconds : {&estimate.seconds, &estimate.least_seconds, &estimate.most_seconds})
    *seconds += rest_s;
}

/// A batch is at its largest if it has the largest networks.
void add_memory(Estimate& estimate, const Study& study, const std::vector<Share>& shares,
                const Hardware& hardware) {
  const Engine& engine = *hardware.engines().front();
  std::map<std::string, Footprint> footprints;
  std::vector<std::pair<double, std::size_t>> sizes;
  double records = 0;
  for (const Share& share : shares) {
    const auto point = study.point(share.point);
    auto [known, is_new] = footprints.try_emplace(point->sizes + point->shape);
    if (is_new) known->second = engine.footprint(*point);
    sizes.emplace_back(known->second.network + known->second.scratch, share.networks);
    // A network's state and its records are copied on their way to the store.
    records =
        std::max(records, 3 * point->state_bytes + 2 * point->recording.held_bytes(*point, 0));
  }
  std::ranges::sort(sizes, std::greater());
  double bytes = 0;
  for (std::size_t room = engine.full_batch(*study.point(0)) * hardware.engines().size();
       const auto& [size, count] : sizes) {
    bytes += size * static_cast<double>(std::min(count, room));
    room -= std::min(count, room);
  }
  const bool on_gpu = engine.backend() == "cuda";
  (on_gpu ? estimate.gpu_bytes : estimate.host_bytes) +=
      std::min<double>(bytes, engine.capacity() * hardware.engines().size());
  estimate.host_bytes += records + (on_gpu ? cuda_bytes : 0);
}

double record_bytes(const Study& study) {
  return study.survey.track_bytes +
         study.networks() * study.survey.record_bytes(study.settings.blocks());
}

}  // namespace

Estimate::Estimate(const PreparedStudy& prepared, const RunOptions& options, Shard shard) {
  const Study& study = prepared.study;
  const Hardware machine(study, options.hardware);
  machine.check_fits(study);
  Store store(options.overwrite || options.folder.empty() ? "" : Folder(options.folder).parts(),
              Store::Access::read, study.settings.blocks());
  const PendingNetworks pending(study, store, prepared.start, shard);
  hardware = machine.description();
  networks = pending.size();
  trials = pending.progress().trials;

  const double values =
      study.survey.track_values + (record_bytes(study) - study.survey.track_bytes) / sizeof(float);
  output_seconds =
      starting_s + writing_s_per_value * values + storing_s_per_network * study.networks();
  seconds = least_seconds = most_seconds = shard.count == 1 ? output_seconds : starting_s;
  // The store's index and the measures of all networks are held in memory.
  host_bytes = program_bytes + study.networks() * (300 + 8.0 * study.survey.measures.size() *
                                                             (study.settings.blocks() + 1));
  if (networks == 0) return;

  Engine& engine = *machine.engines().front();
  const std::size_t busy =
      engine.full_batch(*study.point(0)) / (engine.backend() == "cuda" ? 1 : 4);
  add_time(*this, study, pending.shares(),
           sampled_costs(engine, study, pending.shares(), std::min(networks, busy),
                         options.hardware.threads > 0 ? options.hardware.threads : host_threads()));
  add_memory(*this, study, pending.shares(), machine);
}

std::string Estimate::time_text() const {
  if (most_seconds <= 2 * seconds && seconds <= 2 * least_seconds)
    return fmt::format("roughly {} on {}", duration_text(seconds), hardware);
  return fmt::format("roughly {} to {} on {}, since the points differ or are too large to time",
                     duration_text(least_seconds), duration_text(most_seconds), hardware);
}

std::string Estimate::memory_text() const {
  return "up to " + bytes_text(host_bytes) +
         (gpu_bytes > 0 ? ", and " + bytes_text(gpu_bytes) + " on the GPU" : "");
}

std::string describe_cost(Study study, const RunOptions& options) {
  const PreparedStudy prepared(std::move(study), options);
  const Study& whole = prepared.study;
  const Estimate estimate(prepared, options);

  std::string text = fmt::format("study:    {}\npoints:   {}\n", whole.name, whole.points());
  for (const Axis& axis : whole.axes) {
    text += fmt::format(
        "  {}: {}, from {} to {}\n", axis.name, counted(axis.conditions.size(), "value"),
        to_text(axis.conditions.front().label), to_text(axis.conditions.back().label));
  }
  if (!whole.survey.tracks.empty() || !whole.survey.records.empty())
    text += fmt::format("records:  about {}\n", bytes_text(record_bytes(whole)));
  const double trials = whole.survey.trials * whole.settings.runs();
  text += fmt::format("networks: {}\ntrials:   {:.0f}\n", whole.networks(), trials);
  if (estimate.trials < trials)
    text += fmt::format("left:     {} of {}\n", counted(std::llround(estimate.trials), "trial"),
                        counted(estimate.networks, "network"));
  // The parts hold what results.nc does, and the final states if those are kept.
  const bool adds_states = keeps_final_state(whole) && !whole.survey.records_state;
  const double disk = 2 * record_bytes(whole) +
                      (adds_states ? whole.survey.state_bytes * whole.settings.runs() : 0);
  return text + fmt::format("memory:   {}\ndisk:     about {}\ntime:     {}\n",
                            estimate.memory_text(), bytes_text(disk), estimate.time_text());
}

}  // namespace spikevote
