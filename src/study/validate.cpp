#include "study/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "family/track_survey.hpp"
#include "study/plot_settings.hpp"
#include "study/toml.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

template <class Action>
void for_each_assignment(const Axis& axis, Action action) {
  for (const Condition& condition : axis.conditions) {
    for (const Assignment& change : condition.assignments) action(change);
  }
}

/// Where the first of `keys` that the study sets comes from, at this point.
std::string origin_at(const Study& study, std::size_t point, const std::vector<std::string>& keys) {
  const auto positions = study.indices(point);
  std::vector<Assignment> given;
  for (std::size_t a = 0; a < study.axes.size(); ++a) {
    const auto& swept = study.axes[a].conditions[positions[a]].assignments;
    given.insert(given.end(), swept.begin(), swept.end());
  }
  for (const auto& [key, origin] : study.origins) given.push_back({key, {}, origin});
  for (const std::string& key : keys) {
    for (const Assignment& change : given) {
      if (split_phase(change.key).second == key) return change.origin;
    }
  }
  return given.empty() ? study.name : given.front().origin;
}

void check_sizes(const Study& study) {
  double points = 1;
  for (const Axis& axis : study.axes) points *= static_cast<double>(axis.conditions.size());
  const auto check = [&](double count, double limit, const char* what, const char* key) {
    if (count <= limit) return;
    const auto origin = study.origins.find(key);
    const std::string& sweep = study.axes.empty() ? study.name : study.axes.back().origin;
    throw LocatedError(
        origin != study.origins.end() ? origin->second : sweep,
        fmt::format("the study has {:.10g} {}, over the limit of {:.10g}", count, what, limit));
  };
  const double networks = points * study.settings.runs();
  check(points, limits::points, "sweep points", "");
  check(static_cast<double>(study.axes.size()), limits::axes, "axes", "");
  check(networks, limits::networks, "networks (points times \"runs\")", "runs");
  check(networks * (study.settings.blocks() + 1), limits::tests,
        "tests (networks times \"protocol.blocks\")", "protocol.blocks");
}

void check_phases(Study& study) {
  const auto check = [&](const Assignment& change) {
    at(change.origin, [&] { check_phase_exists(study, split_phase(change.key).first); });
  };
  std::ranges::for_each(study.phase_changes, check);
  for (const Axis& axis : study.axes) for_each_assignment(axis, check);
  if (study.phase_blocks.empty()) return;

  const auto total =
      std::accumulate(study.phase_blocks.begin(), study.phase_blocks.end(), std::int64_t{0});
  study.settings.require(
      !study.origins.contains("protocol.blocks") || study.settings.blocks() == total,
      {"protocol.blocks"},
      fmt::format("the phases add up to {} (change those, as in phase.1.blocks)",
                  counted(total, "block")));
  study.settings.set("protocol.blocks", total);
}

void check_axes(Study& study) {
  std::map<std::string, const Axis*> setters;
  std::set<std::string> dimensions;
  for (const Axis& axis : study.axes) {
    for_each_assignment(axis, [&](const Assignment& change) {
      const Axis* first = setters.try_emplace(change.key, &axis).first->second;
      if (first == &axis) return;
      throw LocatedError(change.origin, fmt::format(R"("{}" is set by two axes, "{}" and "{}")",
                                                    change.key, first->name, axis.name));
    });
    if (axis.name.find('/') != std::string::npos || !dimensions.insert(axis.dimension()).second) {
      throw LocatedError(
          axis.origin,
          fmt::format(R"("{}" can't name an axis: it has a slash, or another axis has that name)",
                      axis.name));
    }
    if (axis.dimension().size() != axis.name.size() || axis.name.ends_with(' ')) {
      study.warnings.push_back(
          fmt::format(R"({}: netCDF forbids the name "{}", so results.nc calls that axis "{}")",
                      axis.origin, axis.name, axis.dimension()));
    }
  }
}

void find_baseline(Study& study) {
  if (study.settings.is_default("plot.compare_to")) return;
  int matches = 0;
  for (std::size_t a = 0; a < study.axes.size(); ++a) {
    const auto position = study.axes[a].find(study.settings.text("plot.compare_to"));
    if (!position) continue;
    study.survey.baseline = {a, *position};
    ++matches;
  }
  study.settings.require(matches == 1, {"plot.compare_to"},
                         "the baseline must be exactly one condition of the sweep, given by its "
                         "name or as axis=value");
}

/// A stored study's own file can be run again, into another folder, under today's numerics.
void check_numerics(Study& study) {
  if (!study.has_earlier_numerics()) return;
  const std::int64_t stated = study.settings.integer("numerics.version");
  const auto current = std::get<std::int64_t>(study.keys().known("numerics.version").fallback);
  study.settings.require(stated < current, {"numerics.version"},
                         fmt::format("this version of Spikevote has only numerics {}", current));
  if (study.is_stored) return;
  study.settings.set("numerics.version", current);
  study.warnings.push_back(fmt::format(
      "{}: this study was written for numerics {}, and runs under numerics {}, so its numbers will "
      "differ. CHANGELOG.md says how",
      study.origins["numerics.version"], stated, current));
}

void object(Study& study, const std::string& objection) {
  if (!study.is_stored) throw LocatedError(objection);
  if (study.objection.empty()) study.objection = objection;
}

void check_settings(const Study& study) {
  const Settings& settings = study.settings;
  settings.require(settings.integer("format") <= study_format, {"format"},
                   fmt::format("this version of Spikevote reads formats up to {}", study_format));
  check_plot_settings(study);
}

void choose_score(Study& study) {
  if (study.settings.is_default("analysis.score")) return;
  Survey& survey = study.survey;
  survey.score = study.settings.text("analysis.score");
  std::vector<std::string> names;
  for (const Measure& measure : survey.measures) names.push_back(measure.name);
  constexpr std::string_view area = "_area";
  survey.scores_by_area =
      std::ranges::count(names, survey.score) == 0 && survey.score.ends_with(area);
  if (survey.scores_by_area) survey.score.resize(survey.score.size() - area.size());
  study.settings.require(std::ranges::count(names, survey.score) > 0, {"analysis.score"},
                         "the score must be one of the measures " + to_text(names));
  std::erase(survey.featured, survey.score);
  survey.featured.insert(survey.featured.begin(), survey.score);
}

/// Looks at every point: whether it is valid, and what it adds to the survey.
class PointChecker {
 public:
  explicit PointChecker(Study& study)
      : study_(study),
        survey_(study.survey),
        surveyor_(study.family->surveyor(study.settings)),
        tracks_(study.settings) {
    for (const Axis& axis : study.axes) {
      for_each_assignment(axis, [&](const Assignment& change) {
        note_setting(change.key, change.origin, axis.conditions.size() > 1);
      });
    }
    if (study.search) {
      for (const SearchedKey& own : study.search->over) note_setting(own.key, own.origin, true);
    }
    for (const auto& [key, origin] : study.origins) note_setting(key, origin, false);
  }

  void add(std::size_t index) {
    const auto point = study_.point(index);
    surveyor_->add(*point);
    tracks_.add(*point);
    survey_.shapes.try_emplace(point->sizes + point->shape, point);
    const auto [trials, work] = point->effort_before(study_.end());
    survey_.trials += trials;
    survey_.work += work;
    survey_.state_bytes += point->state_bytes;
    survey_.learns = survey_.learns || point->learns;
    survey_.learning_trials = std::max<std::size_t>(
        survey_.learning_trials, point->learning_trials_before(study_.settings.blocks()));

    for (auto entry = idle_.begin(); entry != idle_.end();) {
      const auto [phase, name] = split_phase(entry->first);
      const Effect effect = point->effect_of(name);
      if (effect == Effect::first_values) entry->second.is_first_value = true;
      const bool shows_constants = study_.is_driven || !point->recording.tracks.empty();
      const bool counts = effect == Effect::any || (effect == Effect::first_values && phase <= 1) ||
                          (effect == Effect::constants && shows_constants);
      entry = counts ? idle_.erase(entry) : std::next(entry);
    }
    for (const auto& [key, text, is_objection] : point->doubts) {
      if (!doubted_.insert(key.empty() ? text : key).second) continue;
      const std::string located =
          key.empty() ? text : origin_at(study_, index, {key}) + ": " + text;
      is_objection ? object(study_, located) : study_.warnings.push_back(located);
    }
  }

  void finish() {
    surveyor_->finish(survey_);
    tracks_.finish(survey_);
    std::ranges::copy(survey_.warnings, std::back_inserter(study_.warnings));
    if (!study_.is_driven)
      std::ranges::copy(survey_.unset_variables, std::back_inserter(study_.warnings));
    if (!study_.is_driven && !study_.is_bare_model)
      std::ranges::copy(survey_.unread_variables, std::back_inserter(study_.warnings));
    for (const auto& [key, idle] : idle_) {
      const char* unread = study_.model.empty() ? "no point uses its rule or task"
                                                : "nothing that the model does depends on it";
      const std::string text = fmt::format(
          "{}: \"{}\" has no effect: {}", idle.origin, key,
          idle.is_first_value ? "it only gives first values, which a later phase doesn't set again"
                              : unread);
      idle.is_swept ? object(study_, text + ". Sweeping it would give equal points")
                    : study_.warnings.push_back(text);
    }
  }

 private:
  /// A key that the study sets, and that has had no effect at any point so far.
  struct Idle {
    std::string origin;
    bool is_swept;
    bool is_first_value = false;
  };

  /// A stored study and a preset spell defaults out, and those deserve no warning.
  void note_setting(const std::string& key, const std::string& origin, bool is_swept) {
    const auto [phase, name] = split_phase(key);
    if (study_.keys().network.find(name) == nullptr) return;
    if (phase != 0 || is_swept || !study_.parameters.is_default(name))
      idle_.try_emplace(key, Idle{origin, is_swept});
  }

  Study& study_;
  Survey& survey_;
  std::unique_ptr<Surveyor> surveyor_;
  TrackSurveyor tracks_;
  std::map<std::string, Idle> idle_;
  std::set<std::string> doubted_;
};

}  // namespace

void check_phase_exists(const Study& study, std::size_t phase) {
  if (phase <= study.phase_blocks.size()) return;
  throw InputError(
      fmt::format("there is no phase {}: the study has {}", phase, study.phase_blocks.size()));
}

void validate(Study& study) {
  std::optional<std::size_t> point;
  try {
    check_sizes(study);
    check_phases(study);
    check_sizes(study);
    check_axes(study);
    check_search(study);
    PointChecker checker(study);
    for (point = 0; *point < study.points(); ++*point) checker.add(*point);
    point.reset();
    checker.finish();
    check_numerics(study);
    check_settings(study);
    choose_score(study);
    find_baseline(study);
  } catch (const KeyError& error) {
    const bool swept = point && !study.axes.empty();
    throw LocatedError(origin_at(study, point.value_or(0), error.keys()),
                       error.what() + (swept ? " (at " + study.describe(*point) + ")" : ""));
  }
}

}  // namespace spikevote
