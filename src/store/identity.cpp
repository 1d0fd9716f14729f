#include "store/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "support/files.hpp"

namespace spikevote {
namespace {

bool decides_results(const Key& key) {
  return key.name.starts_with("numerics.") || key.name == "start.digest" ||
         key.name == "start.point" ||
         (key.name.starts_with("record.") && key.name != "record.weights_over_runs");
}

/// What a study says, key by key, in a form for people.
std::map<std::string, std::string> statements(const Study& study) {
  std::map<std::string, std::string> all;
  for (const Key& key : study.parameters.table().keys())
    all[key.name] = to_text(study.parameters[key.name]);
  for (const Key& key : study.settings.table().keys()) {
    if (decides_results(key)) all[key.name] = to_text(study.settings[key.name]);
  }
  all["search"] = study.search ? identity_of(*study.search) : "";
  all["model"] = study.model.empty() ? "built-in" : "a file";
  for (const auto& [name, contents] : study.files)
    all["file " + name] = "hash " + digest(contents).substr(0, 8);
  all["phase blocks"] = fmt::format("[{}]", fmt::join(study.phase_blocks, ", "));
  for (const Assignment& change : study.phase_changes) all[change.key] = to_text(change.value);
  for (const Axis& axis : study.axes) {
    std::map<std::string, std::vector<std::string>> swept;
    for (const Condition& condition : axis.conditions) {
      if (axis.named) swept[axis.name].push_back(to_text(condition.label));
      for (const Assignment& change : condition.assignments)
        swept[change.key].push_back(to_text(change.value));
    }
    for (const auto& [key, values] : swept) all[key] = to_text(values);
  }
  return all;
}

}  // namespace

std::string point_identity(const Study& study, std::size_t point) {
  if (!study.candidates.empty() && !study.candidates[point].identity.empty())
    return study.candidates[point].identity;
  std::vector<std::string> lines;
  const auto add = [&](std::size_t phase, std::string_view key, const Value& value) {
    lines.push_back(fmt::format("{} {}={}", phase, key, to_text(value)));
  };
  for (const Key& key : study.settings.table().keys()) {
    const bool counts = key.name == "numerics.version" || !study.settings.is_default(key.name);
    if (decides_results(key) && counts) add(0, key.name, study.settings[key.name]);
  }
  // A candidate is the same network as it would be in a sweep.
  if (study.search && study.candidates.empty()) add(0, "search", identity_of(*study.search));
  // Points take their starting weights by name.
  if (!study.settings.is_default("start.digest")) add(0, "point", study.describe(point));

  const std::vector<Phase> phases = study.phases(point);
  for (std::size_t phase = 1; phase <= phases.size(); ++phase) {
    const auto& [parameters, blocks] = phases[phase - 1];
    study.family->identify(parameters, study.files, [&](std::string_view key, const Value& value) {
      add(phase, key, value);
    });
    if (phase < phases.size()) add(phase, "blocks", blocks);
  }
  std::ranges::sort(lines);
  return digest(fmt::format("{}", fmt::join(lines, "\n")));
}

std::vector<std::string> point_identities(const Study& study) {
  std::vector<std::string> all(study.points());
  for (std::size_t point = 0; point < all.size(); ++point)
    all[point] = point_identity(study, point);
  return all;
}

Scope Scope::of(const Study& study) {
  return {study.settings.runs(), study.settings.blocks(), point_identities(study.as_written())};
}

bool Scope::contains(const Scope& other) const {
  const std::set<std::string_view> own(points.begin(), points.end());
  return runs >= other.runs && blocks >= other.blocks &&
         std::ranges::all_of(other.points, [&](const auto& point) { return own.contains(point); });
}

std::vector<std::string> differences(const Study& stored, const Study& wanted) {
  std::vector<std::string> found;
  const auto note = [&](std::string_view key, std::string_view before, std::string_view now) {
    const auto brief = [](std::string_view text) {
      if (text.empty()) return std::string("not set");
      return text.size() <= 80 ? std::string(text)
                               : fmt::format("{} ...", text.substr(0, text.rfind(' ', 80)));
    };
    found.push_back(fmt::format("{}: {}, now {}", key, brief(before), brief(now)));
  };
  for (const char* key : {"runs", "protocol.blocks"}) {
    if (wanted.settings.integer(key) >= stored.settings.integer(key)) continue;
    note(key, to_text(stored.settings[key]), to_text(wanted.settings[key]));
  }

  if (Scope::of(wanted).contains({.points = point_identities(stored)})) return found;
  auto before = statements(stored);
  auto now = statements(wanted.as_written());
  for (const auto& [key, value] : now) before.try_emplace(key);
  for (const auto& [key, value] : before) {
    if (now[key] != value) note(key, value, now[key]);
  }
  if (found.empty()) found.emplace_back("sweep: its keys are combined in another way");
  return found;
}

}  // namespace spikevote
