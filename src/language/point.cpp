#include "language/point.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "language/integration.hpp"
#include "language/limits.hpp"
#include "language/signs_of_life.hpp"
#include "language/structure.hpp"
#include "language/tracks.hpp"
#include "language/watcher.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote::language {

namespace {

/// Whether it reads `learning`, or changes a synapse's state, or any state between runs.
bool has_learning(const Program& program) {
  bool found = false;
  for (const Statements* section : {&program.trial_states, &program.step, &program.trial}) {
    for_each_statement(*section, [&](const Statement& statement) {
      for (const NodeId id : program.graph.schedule(statement.roots()))
        found |= program.graph[id].op == Op::learning;
      for (const Assignment& set : statement.sets) {
        const Variable& changed = program.variables[set.variable];
        found |= changed.kind == Variable::Kind::state &&
                 (section == &program.trial ||
                  program.groups[changed.group].kind == Group::Kind::synapses);
      }
    });
  }
  return found;
}

}  // namespace

Measure measure_of(const Result& result) {
  return {result.name, result.unit.name.empty() ? "1" : result.unit.name,
          label_from(result.name, result.meaning)};
}

ModelPoint::ModelPoint(std::shared_ptr<const Program> model, std::vector<Phase> all_phases,
                       std::vector<Setting> all_settings, Census census,
                       const std::vector<std::string>& structural)
    : Census(std::move(census)), program(std::move(model)), settings(std::move(all_settings)) {
  phases = std::move(all_phases);
  std::vector<std::string> fixed = structural;
  fixed.insert(fixed.end(), {"trial.dt_ms", "trial.integrator", "seed"});
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    for (const std::string& key : fixed) {
      const Value& first = phases.front().parameters[key];
      if (phases[phase].parameters[key] == first) continue;
      phases[phase].parameters.require(
          false, {key}, fmt::format("a phase can't change this key from {}", to_text(first)));
    }
    outline(phase);
  }
  describe_sizes();
  learns = has_learning(*program);
  first_step_ms = dt_ms = settings.front().dt_ms();
}

void ModelPoint::record_as(const Values& study_settings) {
  recording = Recording(study_settings, *this);
  add_watches(*this, study_settings.real("analysis.saturation"));
  trial_probes = probes_of(*this, Cadence::by_trial);
  test_probes = probes_of(*this, Cadence::by_test_trial);
  watched = watched_by(*this);
}

std::vector<Recordable> ModelPoint::recordables() const { return recordables_of(*this); }

Circuit ModelPoint::circuit() const {
  std::set<int> plastic;
  for (const Statements* section : {&program->step, &program->trial}) {
    for_each_statement(*section, [&](const Statement& statement) {
      for (const Assignment& set : statement.sets) {
        const Variable& changed = program->variables[set.variable];
        if (changed.kind == Variable::Kind::state && changed.is_declared())
          plastic.insert(changed.group);
      }
    });
  }
  Circuit own;
  std::map<int, std::size_t> places;
  for (int k = 0; k < std::ssize(members); ++k) {
    const Group& group = program->groups[k];
    places[k] = own.populations.size();
    if (group.kind == Group::Kind::population) own.populations.push_back({group.name, members[k]});
    if (group.kind != Group::Kind::synapses) continue;
    own.synapses.push_back({group.name, places[group.from], places[group.to], members[k],
                            plastic.contains(k), qualifier(k)});
  }
  return own;
}

bool ModelPoint::runs_apart() const {
  return is_driven || recording.has(Cadence::by_trial) || recording.has(Cadence::by_test_trial) ||
         !watched.empty();
}

std::set<int> ModelPoint::probed_variables() const {
  std::set variables(watched.spikes.begin(), watched.spikes.end());
  for (const auto* probes : {&trial_probes, &test_probes, &watched.values}) {
    for (const Probe& probe : *probes) variables.insert(probe.variable);
  }
  return variables;
}

double ModelPoint::floats_of(int variable) const {
  const Variable& own = program->variables[variable];
  if (own.kind == Variable::Kind::absent) return 0;
  return members[own.group] * (own.ring_of == none ? 1 : delay_rows[own.ring_of]);
}

void ModelPoint::describe_sizes() {
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < members.size(); ++k) {
    const Group& group = program->groups[k];
    if (group.kind == Group::Kind::shared) continue;
    parts.push_back(
        fmt::format("{}{} {} in {}", qualifier(static_cast<int>(k)), count_text(members[k]),
                    group.kind == Group::Kind::population ? "cells" : "synapses", group.name));
  }
  sizes = parts.empty() ? "shared values alone" : fmt::format("{}", fmt::join(parts, ", "));

  program_name = program->digest;
  shape = program_name + program->variant;
  for (int variable = 0; variable < std::ssize(program->variables); ++variable) {
    const Variable& own = program->variables[variable];
    if (own.kind == Variable::Kind::state) state_bytes += sizeof(float) * floats_of(variable);
    if (own.ring_of != none) shape += fmt::format(" {}", floats_of(variable));
  }
}

std::string ModelPoint::state_sizes() const {
  std::string text;
  for (int variable = 0; variable < std::ssize(program->variables); ++variable) {
    const Variable& own = program->variables[variable];
    if (own.kind == Variable::Kind::state && own.role != Variable::Role::helper)
      text += fmt::format("{} {};", program->name_of(variable),
                          program->group_of(variable).sparse ? 0 : floats_of(variable));
  }
  for (const std::string& key : structural_keys(*program))
    text += fmt::format("{}={};", key, to_text(phases.front().parameters[key]));
  return text + "\n" + wiring_digest(*program, settings.front());
}

std::string ModelPoint::misfit(const std::string& other_sizes) const {
  const std::string own = state_sizes();
  const auto first_line = [](const std::string& text) { return text.substr(0, text.find('\n')); };
  // A copy that was made under numerics 1 has no wiring, and its delays may have had other steps.
  // Its counts of synapses were estimates, and the keys that follow them give the sizes anyway.
  const std::regex count(" [0-9.e+]+;");
  const bool has_wiring = other_sizes.find('\n') != std::string::npos;
  if (has_wiring ? first_line(other_sizes) != first_line(own)
                 : std::regex_replace(other_sizes, count, "") !=
                       std::regex_replace(first_line(own), count, ""))
    return "has other sizes or wiring";
  return has_wiring && other_sizes != own ? "has other wiring: its synapses have another \"where\" "
                                            "or \"connect\", or join other populations"
                                          : "";
}

Effect ModelPoint::effect_of(std::string_view key) const {
  if (key == "trial.integrator") {
    const auto is_open = [&](const System& system) {
      return !program->integrator_of(system.variables.front().first);
    };
    return std::ranges::any_of(program->systems, is_open) ? Effect::any : Effect::none;
  }
  if (program->absent_keys.contains(key)) return Effect::none;
  KeyUse use = KeyUse::trials;
  for (const Parameter& parameter : program->parameters)
    use = parameter.key == key ? parameter.use : use;
  for (const TableKey& table : program->tables) use = table.key == key ? table.use : use;
  return std::array{Effect::none, Effect::constants, Effect::first_values, Effect::any}.at(
      static_cast<int>(use));
}

std::string ModelPoint::methods() const { return describe_methods(*program, settings.front()); }

void ModelPoint::outline(std::size_t phase) {
  const Values& values = phases[phase].parameters;
  double step_work = 32;
  for (std::size_t k = 0; k < members.size(); ++k)
    step_work += members[k] / (program->groups[k].kind == Group::Kind::synapses ? 32 : 1);
  const Length length = likely_length(*program, settings[phase], values);
  PhaseOutline& own = outlines.emplace_back(PhaseOutline{
      .learning_trials = values.integer("protocol.learning_trials"),
      .test_trials = values.integer("protocol.test_trials"),
      .trial_work =
          step_work * (1 + std::min<double>(length.steps + length.passes, most::trial_steps)),
      .trial_steps = std::min<double>(length.steps, most::trial_steps)});
  for (const Result& result : program->results) own.measures.push_back(result.name);
  std::ranges::move(objections_to(*program, settings[phase], values), std::back_inserter(doubts));
}

State ModelPoint::state_with(const Array& /*weights*/) const {
  throw InputError(
      "initial weights are only for the built-in model. A model can read them from a table");
}

}  // namespace spikevote::language
