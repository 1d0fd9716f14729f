#include "language/tracks.hpp"

#include <cmath>

#include <algorithm>
#include <utility>
#include "support/text.hpp"

namespace spikevote::language {
namespace {

/// From its comment, and with its group's name, since groups from one template share comments.
std::string label_of(const Program& program, int variable) {
  const Variable& own = program.variables[variable];
  const std::string plain = label_from(program.name_of(variable), "");
  const std::string described = label_from(program.name_of(variable), own.meaning);
  return described == plain ? plain
                            : label_from(program.groups[own.group].name, "") + ": " + described;
}

Recordable recordable_of(const ModelPoint& point, int variable) {
  using Kind = Recordable::Kind;
  const Program& program = *point.program;
  const Variable& own = program.variables[variable];
  const Group& group = program.groups[own.group];
  const auto members = [&](int index, const char* suffix) {
    Recordable::Members all{program.groups[index].name + suffix,
                            static_cast<std::size_t>(point.members[index])};
    if (const int heading = program.groups[index].names; heading != none) {
      const Setting& setting = point.settings.front();
      const auto& table = setting.tables[program.headings[heading].table];
      all.names = {table, &table->names.at(setting.named_columns[heading])};
    }
    return all;
  };
  const std::string name = program.name_of(variable);
  Recordable result{name,    own.dimensions.unit(), label_of(program, variable), Kind::shared, {},
                    variable};
  if (own.unit.decade != 0) {
    result.shown_unit = own.unit.name;
    result.shown_factor = static_cast<float>(own.unit.shown(1));
  }
  if (group.kind == Group::Kind::population) {
    result.kind =
        own.name == "spike" && own.kind != Variable::Kind::constant ? Kind::spikes : Kind::cells;
    result.members = {members(own.group, "_cell")};
  } else if (!group.is_complete()) {
    result.kind = Kind::sparse;
    result.members = {members(own.group, "_synapse")};
  } else if (group.kind == Group::Kind::synapses) {
    result.kind = Kind::dense;
    result.members = {members(group.to, "_cell"),
                      members(group.from, group.from == group.to ? "_pre_cell" : "_cell")};
  }
  result.offered.push_back(Cadence::by_test_trial);
  if (result.kind == Kind::spikes) result.offered.push_back(Cadence::spikes);
  if (own.role == Variable::Role::shown_let) result.offered = {Cadence::by_step};
  return result;
}

}  // namespace

std::vector<Recordable> recordables_of(const ModelPoint& point) {
  using Kind = Recordable::Kind;
  const Program& program = *point.program;
  std::vector<Recordable> all;
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    const Variable& own = program.variables[variable];
    if (own.is_declared() || own.role == Variable::Role::shown_let)
      all.push_back(recordable_of(point, variable));
  }
  for (int group = 0; group < std::ssize(program.groups); ++group) {
    const std::string& name = program.groups[group].name;
    if (program.groups[group].is_complete()) continue;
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
    all.push_back(
        {name, unit, meaning, Kind::measure, {}, k, {Cadence::by_trial, Cadence::by_test_trial}});
  }
  return all;
}

std::vector<Probe> probes_of(const ModelPoint& point, Cadence cadence) {
  std::vector<Probe> probes;
  for (const Track& track : point.recording.tracks) {
    if (track.cadence == cadence && track.kind != Track::Kind::measure)
      probes.push_back({track.source, track.picks()});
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

void keep_trials(Network& network, const Job& job, Simulations& simulations, bool is_last) {
  const ModelPoint& point = as_model(*network.point);
  const auto keep = [&](const Track& track, std::span<const float> values) {
    point.recording.keep(network, track, job.trials, values, network.history.position.block,
                         is_last && !job.learning);
  };
  std::size_t probe = 0;
  for (const Track& track : point.recording.tracks) {
    if (track.cadence != (job.learning ? Cadence::by_trial : Cadence::by_test_trial)) continue;
    if (track.kind == Track::Kind::measure) {
      keep(track, measured(*point.program, job, track.source));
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
    keep(track, values);
  }
}

}  // namespace spikevote::language
