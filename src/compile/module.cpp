#include "compile/module.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "support/error.hpp"

namespace spikevote::compile {

Module::Module(const language::ModelPoint& point, Target target, Options options)
    : model_(point.program), layout_(*model_, point.settings.front(), target) {
  const auto add = [&](Purpose purpose, const std::vector<language::Probe>& probes = {}) {
    std::vector<int> probed;
    for (const language::Probe& probe : probes) probed.push_back(probe.variable);
    const auto k = static_cast<int>(purpose);
    plans_.at(k) = make_plan(*model_, point.settings.front(), target, options, purpose, probed);
    code_.at(k) = generate(*plans_.at(k), layout_);
  };
  add(Purpose::make);
  add(Purpose::learn, point.trial_probes);
  add(point.is_driven ? Purpose::act : Purpose::test);
  if (point.step_probes.empty()) return;
  add(point.recording.steps_are_learning ? Purpose::rehearse_learning : Purpose::rehearse_test,
      point.step_probes);
}

std::string Module::key_of(const language::ModelPoint& point) {
  const language::Setting& setting = point.settings.front();
  std::string key = point.program->digest + point.program->variant;
  for (const Group& group : point.program->groups) {
    if (group.cells != none) key += fmt::format(" {}", setting.cells(group));
  }
  for (const auto* probes : {&point.trial_probes, &point.step_probes}) {
    key += ";";
    for (const language::Probe& probe : *probes) key += fmt::format(" {}", probe.variable);
  }
  return key + fmt::format("; {} {}", point.is_driven, point.recording.steps_are_learning);
}

std::string Module::whole_source(Purpose purpose) const {
  return runtime_source(plan(purpose).target, code(purpose).threads) + code(purpose).source;
}

std::vector<float> Module::fixed_values(Purpose purpose, const language::Setting& setting) const {
  const Graph& graph = plan(purpose).program.graph;
  std::vector<NodeId> nodes;
  for (const FixedValue& value : code(purpose).fixed_values) nodes.push_back(value.node);
  std::vector<float> values = setting.values_of(graph, nodes);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const FixedValue::Part part = code(purpose).fixed_values[k].part;
    if (part == FixedValue::Part::whole) continue;
    const auto bits = std::bit_cast<std::uint64_t>(setting.exact_value_of(graph, nodes[k]).value);
    values[k] = numerics::from_bits(part == FixedValue::Part::high_bits ? bits >> 32U : bits);
  }
  return values;
}

std::size_t Module::bytes(const language::ModelPoint& point) const {
  return sizeof(float) *
         layout_.extents(point.settings.front(), room_for(point.members)).back().offset;
}

std::vector<std::size_t> room_for(std::span<const double> members) {
  std::vector<std::size_t> room;
  for (const double count : members)
    room.push_back(static_cast<std::size_t>(1.06 * count + 6 * std::sqrt(count) + 32));
  return room;
}

bool make_room(const Program& program, const Counts& counts, std::vector<std::size_t>& room) {
  bool grown = false;
  for (std::size_t group = 0; group < room.size(); ++group) {
    const std::size_t count = counts[group];
    if (!program.groups[group].sparse || count <= room[group]) continue;
    if (count > 2'000'000'000)
      throw InputError(fmt::format("\"{}\" has over the limit of 2 billion sparse synapses",
                                   program.groups[group].name));
    room[group] = room_for(std::array{static_cast<double>(count)}).front();
    grown = true;
  }
  return grown;
}

/// A job with no trials only checks the state, which any code can.
Purpose purpose_of(const language::Job& job) {
  if (job.window.every > 0)
    return job.learning ? Purpose::rehearse_learning : Purpose::rehearse_test;
  if (job.learning || job.trials == 0) return Purpose::learn;
  return job.discards ? Purpose::test : Purpose::act;
}

generated::Launch launch_for(const language::Job& job, std::uint32_t run) {
  return {.seed = job.setting->seed,
          .first_trial = job.first_trial,
          .first_number = job.first_number,
          .dt_ms = job.setting->dt_ms(),
          .run = run,
          .trials = job.trials,
          .every = job.window.every,
          .first_row = job.window.first_row,
          .rows = job.window.rows,
          .checks_state = job.checks_state};
}

void take_outcome(const generated::Launch& launch, language::Job& job) {
  job.steps = static_cast<std::int64_t>(launch.steps);
  job.finished = launch.finished;
  job.non_finite = launch.non_finite;
  if (launch.fault_check != none) job.fault = {launch.fault_check, launch.fault_code};
}

}  // namespace spikevote::compile
