#include "study/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "model/error.hpp"

namespace spikevote {

std::string Axis::dimension() const {
  std::string result = name;
  std::ranges::replace(result, '.', '_');
  return result;
}

bool Axis::sets(std::string_view key) const {
  if (!named) return key == name;
  return std::ranges::any_of(conditions, [&](const Condition& condition) {
    return std::ranges::find(condition.assignments, key, &Assignment::key) !=
           condition.assignments.end();
  });
}

bool Axis::numeric() const {
  const Value& label = conditions.front().label;
  return std::holds_alternative<double>(label) || std::holds_alternative<std::int64_t>(label);
}

double trial_work(const Model& model) {
  const double windows = std::max(model.most_windows / 5.0, 1.0);
  return windows * model.steps * (model.action_cells + 32.0) * (0.7 + model.input_cells / 850.0);
}

std::size_t Study::points() const {
  std::size_t count = 1;
  for (const Axis& axis : axes) count *= axis.conditions.size();
  return count;
}

std::vector<std::size_t> Study::indices(std::size_t point) const {
  std::vector<std::size_t> positions(axes.size());
  for (std::size_t a = axes.size(); a-- > 0;) {
    positions[a] = point % axes[a].conditions.size();
    point /= axes[a].conditions.size();
  }
  return positions;
}

std::size_t Study::point_at(const std::vector<std::size_t>& positions) const {
  std::size_t point = 0;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    point = point * axes[a].conditions.size() + positions[a];
  }
  return point;
}

std::string Study::describe(std::size_t point) const {
  const auto positions = indices(point);
  std::vector<std::string> parts;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    parts.push_back(axes[a].name + " = " + to_text(axes[a].conditions[positions[a]].label));
  }
  return axes.empty() ? "the only point" : fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<Stage> Study::stages(std::size_t point) const {
  std::vector<Stage> all{{parameters, settings.blocks()}};
  std::vector<const Assignment*> later;
  for (const Assignment& change : phase_changes) later.push_back(&change);
  const auto positions = indices(point);
  for (std::size_t a = 0; a < axes.size(); ++a) {
    for (const Assignment& change : axes[a].conditions[positions[a]].assignments) {
      if (split_phase(change.key).first == 0) {
        all.front().parameters.set(change.key, change.value);
      } else {
        later.push_back(&change);
      }
    }
  }

  if (!phase_blocks.empty()) all.resize(phase_blocks.size(), Stage(all.front()));
  for (std::size_t k = 0; k < phase_blocks.size(); ++k) all[k].blocks = phase_blocks[k];
  for (const Assignment* change : later) {
    const auto [phase, key] = split_phase(change->key);
    all[phase - 1].parameters.set(key, change->value);
  }
  for (auto& [own, blocks] : all) {
    if (stimuli.empty()) break;
    const auto found = stimuli.find({own.text("table.file"), own.text("table.test_file")});
    if (found != stimuli.end()) own.stimuli = found->second;
  }
  return all;
}

const Axis* Study::find_axis(std::string_view axis_name) const {
  const auto found = std::ranges::find(axes, axis_name, &Axis::name);
  return found == axes.end() ? nullptr : &*found;
}

std::optional<std::pair<std::size_t, std::size_t>> Study::baseline() const {
  const std::string& wanted = settings.text("plot.compare_to");
  if (wanted.empty()) return std::nullopt;
  std::vector<std::pair<std::size_t, std::size_t>> matches;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    for (std::size_t k = 0; k < axes[a].conditions.size(); ++k) {
      const std::string label = to_text(axes[a].conditions[k].label);
      if (wanted == label || wanted == axes[a].name + "=" + label) matches.emplace_back(a, k);
    }
  }
  settings.require(matches.size() == 1, {"plot.compare_to"},
                   "the baseline must be exactly one condition of the sweep, given by its name or "
                   "as axis=value");
  return matches.front();
}

std::pair<std::size_t, std::string_view> split_phase(std::string_view key) {
  constexpr std::string_view prefix = "phase.";
  if (!key.starts_with(prefix)) return {0, key};
  std::size_t phase = 0;
  const auto* end = std::to_address(key.end());
  const auto* dot = std::from_chars(std::to_address(key.begin() + prefix.size()), end, phase).ptr;
  if (phase == 0 || dot == end || *dot != '.') {
    throw InputError(fmt::format(
        R"("{}" should read like "phase.2.lesion.fraction"; phases are numbered from 1)", key));
  }
  return {phase, {dot + 1, end}};
}

const Stage& stage_of(const std::vector<Stage>& stages, int block) {
  for (const Stage& stage : stages) {
    if (block < stage.blocks) return stage;
    block -= stage.blocks;
  }
  return stages.back();
}

}  // namespace spikevote
