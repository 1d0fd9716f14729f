#include "study/plot_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/csv.hpp"

namespace spikevote {
namespace {

/// All that can lie along an axis of a figure.
void check_drawn(const Study& study, const char* key, const std::string& name) {
  std::set<std::string> names{"learning_trials", "time_ms"};
  for (const Measure& measure : study.survey.measures) names.insert(measure.name);
  for (const Track& track : study.survey.tracks) names.insert(track.name);
  for (const Axis& axis : study.axes) names.insert(axis.name);
  study.settings.require(names.contains(name), {key},
                         fmt::format("\"{}\" must be one of {}", name, fmt::join(names, ", ")));
}

void check_tables(const Study& study) {
  const Settings& settings = study.settings;
  for (const char* key : {"plot.labels", "plot.limits", "plot.scales"}) {
    for (const auto& [name, value] : settings.entries(key)) check_drawn(study, key, name);
  }
  auto scales = settings.entries("plot.scales");
  for (const auto& [name, scale] : scales) {
    settings.require(scale == "log" || scale == "linear", {"plot.scales"},
                     R"(a scale must be "log" or "linear")");
  }
  for (const auto& [name, entry] : settings.entries("plot.limits")) {
    const auto limits = limits_in(entry);
    settings.require(limits.has_value(), {"plot.limits"},
                     "limits must be two numbers, the lower first, or nan for either");
    settings.require(
        scales[name] != "log" || (limits && !(limits->first <= 0) && !(limits->second <= 0)),
        {"plot.limits", "plot.scales"}, "a log scale needs limits above 0");
  }
}

}  // namespace

std::optional<std::pair<double, double>> limits_in(const std::string& entry) {
  const std::size_t comma = entry.find(',');
  if (comma == std::string::npos) return std::nullopt;
  const auto number = [](std::string_view text) {
    return bare(text).ends_with("nan") ? std::optional(std::nan("")) : as_number(bare(text));
  };
  const auto low = number(entry.substr(0, comma));
  const auto high = number(entry.substr(comma + 1));
  if (!low || !high || *low >= *high || std::isinf(*low) || std::isinf(*high)) return std::nullopt;
  return std::pair(*low, *high);
}

void check_plot_settings(const Study& study) {
  const Settings& settings = study.settings;
  for (const char* key : {"plot.x", "plot.y"}) {
    settings.require(settings.is_default(key) || study.find_axis(settings.text(key)) != nullptr,
                     {key}, "that must be an axis of the sweep");
  }
  settings.require(
      settings.is_default("plot.y") || settings.text("plot.x") != settings.text("plot.y"),
      {"plot.y", "plot.x"}, "x and y must be different axes");
  for (const std::string& name : settings.names("plot.measures")) {
    settings.require(std::ranges::count(study.survey.measures, name, &Measure::name) > 0,
                     {"plot.measures"}, fmt::format("this study has no measure \"{}\"", name));
  }
  settings.require(settings.is_default("plot.width_cm") || settings.real("plot.width_cm") >= 4,
                   {"plot.width_cm"}, "a figure must be at least 4 cm wide");
  const auto& path = settings.names("plot.path");
  const auto kept_together = [&](Cadence cadence) {
    return path.size() == 2 && std::ranges::all_of(path, [&](const std::string& name) {
             return std::ranges::any_of(study.survey.tracks, [&](const Track& track) {
               return track.name == name && track.cadence == cadence;
             });
           });
  };
  settings.require(
      path.empty() || kept_together(Cadence::by_step) || kept_together(Cadence::by_trial),
      {"plot.path"}, "a path needs two names from record.by_step, or two from record.by_trial");
  check_tables(study);
}

}  // namespace spikevote
