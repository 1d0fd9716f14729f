#include "language/tracks.hpp"

#include <cmath>

#include <algorithm>
#include <utility>
#include "support/text.hpp"

namespace spikevote::language {
namespace {

Recordable recordable_of(const ModelPoint& point, int variable) {
  using Kind = Recordable::Kind;
  const Program& program = *point.program;
  const Variable& own = program.variables[variable];
  const Group& group = program.groups[own.group];
  const auto members = [&](int index, const char* suffix) {
    return Recordable::Members{program.groups[index].name + suffix,
                               static_cast<std::size_t>(point.members[index])};
  };
  const std::string name = program.name_of(variable);
  Recordable result{name, own.dimensions.unit(), label_from(name, ""), Kind::shared, {}, variable};
  if (group.kind == Group::Kind::population) {
    result.kind = own.name == "spike" ? Kind::spikes : Kind::cells;
    result.members = {members(own.group, "_cell")};
  } else if (group.sparse) {
    result.kind = Kind::sparse;
    result.members = {members(own.group, "_synapse")};
  } else if (group.kind == Group::Kind::synapses) {
    result.kind = Kind::dense;
    result.members = {members(group.to, "_cell"),
                      members(group.from, group.from == group.to ? "_pre_cell" : "_cell")};
  }
  return result;
}

/// The variable that counts the spikes of a track's population, or else the track's own.
int probed_variable(const ModelPoint& point, const Track& track) {
  const std::vector<Variable>& all = point.program->variables;
  const auto counter = std::ranges::find_if(all, [&](const Variable& other) {
    return other.role == Variable::Role::spike_counter && other.group == all[track.source].group;
  });
  return point.recording.counts_spikes(track) && counter != all.end()
             ? static_cast<int>(counter - all.begin())
             : track.source;
}

/// A chosen trial, whose steps are kept one window at a time.
struct Rehearsal {
  /// The rows that the trial has beyond this window, once the job has run.
  [[nodiscard]] static int rows_after(const Job& job) {
    return std::max(
        static_cast<int>(job.steps / job.window.every) - job.window.first_row - job.window.rows, 0);
  }

  /// `at_end` has each probe's values after the last step, or none if a row has them already.
  void keep(Network& network, Job done, const std::vector<std::vector<float>>& at_end) {
    const ModelPoint& point = as_model(*network.point);
    const int rows = std::min(
        static_cast<int>(done.steps / done.window.every) - done.window.first_row, done.window.rows);
    counted.resize(done.probed.size());
    for (std::size_t probe = 0; const Track& track : point.recording.tracks) {
      if (track.cadence != Cadence::by_step) continue;
      std::vector<float>& values = done.probed[probe];
      if (done.probes[probe].variable != track.source && rows > 0) {
        std::vector<float>& before = counted[probe];
        before.resize(values.size() / rows);
        if (!at_end.empty()) std::ranges::copy(at_end[probe], values.end() - std::ssize(before));
        for (std::size_t k = 0; k < values.size(); ++k)
          values[k] -= std::exchange(before[k % before.size()], values[k]);
      }
      point.recording.keep(network, track, rows, values, trial, rows_after(done) == 0);
      ++probe;
    }
    job.window.first_row += job.window.rows;
    job.window.rows =
        std::min(rows_after(done),
                 static_cast<int>(point.recording.rows_at_once(static_cast<double>(done.steps))));
  }

  Job job;
  std::int64_t trial;
  std::vector<std::vector<float>> counted;  ///< For each probe of a counter, its last row.
};

/// Spikes after the last row belong to it, and one more rehearsal finds them. By network.
std::map<std::size_t, std::vector<std::vector<float>>> values_at_the_end(
    std::span<Network> networks, Simulations& simulations, const std::vector<Job>& done) {
  std::vector<Job> jobs;
  for (const Job& job : done) {
    const Recording& recording = networks[job.network].point->recording;
    if (job.steps % job.window.every == 0 || Rehearsal::rows_after(job) > 0 ||
        std::ranges::none_of(recording.tracks,
                             [&](const Track& track) { return recording.counts_spikes(track); }))
      continue;
    Job& again = jobs.emplace_back(job);
    again.window = {static_cast<int>(job.steps), 0, 1};
    again.probed.clear();
    again.troubles.clear();
    again.steps = 0;
  }
  if (!jobs.empty()) simulations.run(jobs);
  std::map<std::size_t, std::vector<std::vector<float>>> values;
  for (Job& job : jobs) values[job.network] = std::move(job.probed);
  return values;
}

}  // namespace

std::vector<Recordable> recordables_of(const ModelPoint& point) {
  using Kind = Recordable::Kind;
  const Program& program = *point.program;
  std::vector<Recordable> all;
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    if (program.variables[variable].is_declared()) all.push_back(recordable_of(point, variable));
  }
  for (int group = 0; group < std::ssize(program.groups); ++group) {
    const std::string& name = program.groups[group].name;
    if (!program.groups[group].sparse) continue;
    const Recordable::Members list{name + "_synapse",
                                   static_cast<std::size_t>(point.members[group])};
    all.push_back(
        {name + ".pre", "1", "presynaptic cell", Kind::ends, {list}, group, {Cadence::final}});
    all.push_back(
        {name + ".post", "1", "postsynaptic cell", Kind::ends, {list}, group, {Cadence::final}});
  }
  for (int k = 0; k < std::ssize(program.results); ++k) {
    if (program.results[k].rate_of != none) continue;
    const auto [name, unit, meaning] = measure_of(program.results[k]);
    all.push_back({name, unit, meaning, Kind::measure, {}, k, {Cadence::by_trial}});
  }
  return all;
}

std::vector<Probe> probes_of(const ModelPoint& point, Cadence cadence) {
  std::vector<Probe> probes;
  for (const Track& track : point.recording.tracks) {
    if (track.cadence == cadence && track.kind != Track::Kind::measure)
      probes.push_back({probed_variable(point, track), track.picks()});
  }
  return probes;
}

std::vector<float> read_members(const Recordable& what, Simulation& simulation) {
  return what.kind == Recordable::Kind::ends
             ? simulation.ends(what.source, what.name.ends_with(".pre"))
             : simulation.read(what.source);
}

std::vector<float> measured(const Program& program, const Job& job, int result) {
  std::vector<float> values(job.trials, std::nanf(""));
  for (int trial = 0, finished = job.outcome().finished; trial < finished; ++trial) {
    const std::size_t at = 2 * (trial * program.results.size() + result);
    if (job.log[at + 1] != 0)
      values[trial] = static_cast<float>(program.results[result].unit.shown(job.log[at]));
  }
  return values;
}

void keep_block(Network& network, int block, Simulations& simulations, std::size_t index) {
  const Program& program = *as_model(*network.point).program;
  network.point->recording.keep_block(network, block, [&](const Track& track) {
    std::vector<float> values = read_members(track, simulations[index]);
    if (track.kind == Track::Kind::ends) return values;
    const bool is_unset =
        block == 0 && program.variables[track.source].kind == Variable::Kind::trial_state;
    if (is_unset || network.history.has_failed()) std::ranges::fill(values, std::nanf(""));
    return values;
  });
}

void keep_trials(Network& network, const Job& job, Simulations& simulations) {
  const ModelPoint& point = as_model(*network.point);
  std::size_t probe = 0;
  for (const Track& track : point.recording.tracks) {
    if (track.cadence != Cadence::by_trial) continue;
    if (track.kind == Track::Kind::measure) {
      point.recording.keep(network, track, job.trials, measured(*point.program, job, track.source));
      continue;
    }
    std::span<const float> values;
    if (probe < job.probed.size()) values = job.probed[probe++];
    std::vector<float> padded;
    if (job.outcome().finished < job.trials) {
      padded.assign(values.begin(), values.end());
      const std::size_t width = track.is_list()
                                    ? read_members(track, simulations[job.network]).size()
                                    : static_cast<std::size_t>(track.width());
      padded.resize(width * job.trials, std::nanf(""));
      values = padded;
    }
    point.recording.keep(network, track, job.trials, values);
  }
}

void keep_steps(std::span<Network> networks, Simulations& simulations,
                std::vector<std::pair<Job, std::int64_t>> chosen) {
  std::vector<Rehearsal> rehearsals;
  for (auto& [job, trial] : chosen) {
    const Network& network = networks[job.network];
    const ModelPoint& point = as_model(*network.point);
    const double guess = 2 * point.outline_at(network.history.position.block).trial_steps;
    if (network.history.has_failed()) job.trials = 0;
    job.discards = true;
    job.adds_up = false;
    job.probes = point.step_probes;
    job.window = {point.recording.every, 0, static_cast<int>(point.recording.rows_at_once(guess))};
    rehearsals.push_back({job, trial});
  }
  while (!rehearsals.empty()) {
    std::vector<Job> jobs;
    for (const Rehearsal& rehearsal : rehearsals) jobs.push_back(rehearsal.job);
    simulations.run(jobs);
    auto at_end = values_at_the_end(networks, simulations, jobs);
    for (std::size_t k = 0; k < jobs.size(); ++k) {
      const std::size_t network = jobs[k].network;
      rehearsals[k].keep(networks[network], std::move(jobs[k]), at_end[network]);
    }
    std::erase_if(rehearsals,
                  [](const Rehearsal& rehearsal) { return rehearsal.job.window.rows == 0; });
  }
}

}  // namespace spikevote::language
