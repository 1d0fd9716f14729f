#include "builtin/point.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "builtin/maze_records.hpp"
#include "builtin/records.hpp"
#include "builtin/tracks.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

std::string sizes_text(std::size_t action_cells, std::size_t input_cells) {
  return fmt::format("{} action cells by {} input cells", action_cells, input_cells);
}

/// An episode counts a fifth of its time-out.
double trial_work(const Model& model) {
  const double windows = std::max(model.most_windows / 5.0, 1.0);
  return windows * model.steps * (model.action_cells + 32.0) * (0.7 + model.input_cells / 850.0);
}

PhaseOutline phase_outline(const Parameters& parameters, const Model& model,
                           const TaskOutline& task) {
  PhaseOutline outline{.learning_trials = parameters.integer("protocol.learning_trials"),
                       .test_trials = task.test_trials,
                       .trial_work = trial_work(model),
                       .trial_steps = static_cast<double>(model.steps),
                       .facts = {{"chance reward", task.chance_reward},
                                 {"chance accuracy", task.chance_reward},
                                 {"chance error", std::numbers::pi / 2},
                                 {"classes", task.classes},
                                 {"window_ms", parameters.real("trial.duration_ms")}}};
  for (const Measure& measure : measures(task)) outline.measures.push_back(measure.name);
  if (parameters.text("task.kind") == Maze::name) outline.facts.merge(arena_facts(parameters));
  return outline;
}

}  // namespace

BuiltinPoint::BuiltinPoint(std::vector<Phase> all_phases, std::vector<Parameters> own,
                           Values study_settings)
    : settings(std::move(study_settings)), parameters(std::move(own)) {
  phases = std::move(all_phases);
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    models.emplace_back(parameters[phase], 0);
    tasks.push_back(outline_task(parameters[phase]));
    outlines.push_back(phase_outline(parameters[phase], models[phase], tasks[phase]));
    if (phase > 0) check_same_sizes(phase);
    check_records(phase);
    note_doubts(phase);
  }
  const Model& model = models.front();
  const int windows = std::ranges::max(models, {}, &Model::most_windows).most_windows;
  sizes = fmt::format("{} action cells, {} input cells and {} steps{}", model.action_cells,
                      model.input_cells, model.steps,
                      windows > 1 ? fmt::format(" in up to {} windows", windows) : "");
  state_bytes = static_cast<double>(model.synapses() * sizeof(float));
  watches = {{"rate", "the cells", std::min(100.0, 500 / parameters.front().dt_ms()),
              1000 / (parameters.front().real("trial.duration_ms") * model.action_cells)}};
  dt_ms = parameters.front().dt_ms();
  recording = Recording(settings, *this);
}

Circuit BuiltinPoint::circuit() const {
  const double inputs = models.front().input_cells;
  const double cells = models.front().action_cells;
  Circuit own{{{"input", inputs}, {"action", cells}}, {{"feed", 0, 1, inputs * cells, true}}};
  if (parameters.front().real("lateral.strength") != 0)
    own.synapses.push_back({"lateral", 1, 1, cells * cells, false});
  return own;
}

std::vector<Recordable> BuiltinPoint::recordables() const { return builtin_recordables(*this); }

void BuiltinPoint::check_same_sizes(std::size_t phase) const {
  const Parameters& first = parameters.front();
  const Parameters& later = parameters[phase];
  for (const char* key : {"input.cells", "neuron.cells", "trial.duration_ms", "trial.dt_ms",
                          "task.kind", "seed", "learning.weight_initial_mv"}) {
    later.require(later[key] == first[key], {key},
                  fmt::format("a phase can't change this key from {}", to_text(first[key])));
  }
  later.require(models[phase].input_cells == models.front().input_cells, {"table.file"},
                "a phase can't change the number of input cells");
}

void BuiltinPoint::check_records(std::size_t phase) const {
  const TaskOutline& task = tasks[phase];
  settings.require(settings.is_default("record.profiles") || task.aims_at_angle,
                   {"record.profiles"}, "profiles need a task whose target is an angle");
  settings.require(settings.is_default("record.gradient") || task.most_windows == 1,
                   {"record.gradient"}, "the gradient record needs a task of one window a trial");
  const auto& trials = traced();
  settings.require(
      !trials.empty() && std::set(trials.begin(), trials.end()).size() == trials.size(),
      {"record.traced_trials"}, "the traced trials must be one or more different ones");
  if (settings.is_default("record.traces") || std::ranges::max(trials) < task.test_trials) return;
  settings.require(
      false, {"record.traced_trials"},
      fmt::format("a test has only {}, counted from 0", counted(task.test_trials, "trial")));
}

void BuiltinPoint::note_doubts(std::size_t phase) {
  const Parameters& own = parameters[phase];
  const double refractory_ms = own.real("neuron.refractory_ms");
  if (refractory_ms != 0 && models[phase].neuron.refractory_steps == 0) {
    doubts.push_back({"neuron.refractory_ms",
                      fmt::format("neuron.refractory_ms = {} would have no effect: it is under one "
                                  "time step. Make it 0, or shorten trial.dt_ms",
                                  refractory_ms),
                      true});
  }
  if (own.real("lesion.fraction") != 0 && models[phase].lesion.lowest_spared == 0) {
    doubts.push_back({"lesion.fraction",
                      fmt::format("lesion.fraction = {} has no effect: it is under half a cell",
                                  own.real("lesion.fraction"))});
  }
  if (!own.stimuli) return;
  for (const std::string& text : own.stimuli->objections) doubts.push_back({"", text, true});
}

bool BuiltinPoint::due(std::string_view key, int block) const {
  const When when = when_of(settings.text(key));
  return when == When::every || (when == When::first && block == 0) ||
         (when == When::last && block == settings.count("protocol.blocks"));
}

std::string BuiltinPoint::state_sizes() const {
  return sizes_text(models.front().action_cells, models.front().input_cells);
}

Effect BuiltinPoint::effect_of(std::string_view key) const {
  if (key == "learning.weight_initial_mv") return Effect::first_values;
  const auto uses = [&](const Parameters& own) { return own.uses(key); };
  return std::ranges::any_of(parameters, uses) ? Effect::any : Effect::none;
}

std::optional<Array> BuiltinPoint::record(const History& history, std::uint32_t run,
                                          const std::string& name, int block) const {
  const bool maze = parameters.front().text("task.kind") == Maze::name;
  auto array = Point::record(history, run, name == "directions" ? "weights" : name, block);
  if (!array || (name == "directions" && !maze)) return std::nullopt;
  // Final weights are stored once, as the state. Their record holds only the shape.
  if (array->values.empty()) {
    array = by_action_cell(history.state.floats.at("weights").data(), array->shape.at(0),
                           array->shape.at(1));
  }
  if (name == "directions") return learned_directions(parameters.back(), *array);
  if (maze && name.ends_with("_target")) {
    std::uint64_t first = history.test_trial;
    for (int later = block; later < history.position.finished_tests(); ++later)
      first -= outline_at(later).test_trials;
    for (std::size_t k = 0; k < array->values.size(); ++k) {
      const std::uint64_t trial = first + (name == "traced_target" ? traced().at(k) : k);
      array->values[k] = bearing_rad(parameters[phase_index(phases, block)], run, {true, trial});
    }
  }
  return array;
}

State BuiltinPoint::state_with(const Array& weights) const {
  const std::size_t cells = weights.shape.at(0);
  const std::size_t inputs = weights.shape.at(1);
  if (sizes_text(cells, inputs) != state_sizes()) {
    throw InputError(fmt::format("the initial weights are {}, but a network is {}",
                                 sizes_text(cells, inputs), state_sizes()));
  }
  if (!std::ranges::all_of(weights.values, [](float weight) { return std::isfinite(weight); }))
    throw InputError("the initial weights must be finite");
  const auto [least, most] = std::ranges::minmax(weights.values);
  const Learning& bounds = models.front().learning;
  if (least < bounds.weight_min_mv || most > bounds.weight_max_mv) {
    throw InputError(
        fmt::format("the initial weights run from {} to {} mV, which is out of the bounds "
                    "learning.weight_min_mv = {} and learning.weight_max_mv = {}",
                    least, most, bounds.weight_min_mv, bounds.weight_max_mv));
  }
  // Transposing again goes back to the engines' order.
  return {.floats = {{"weights", by_action_cell(weights.values.data(), inputs, cells).values}}};
}

}  // namespace spikevote
