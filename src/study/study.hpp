#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "study/search.hpp"
#include "study/settings.hpp"

namespace spikevote {

/// One key's value, and where the user gave it: "study.toml:12" or "--set".
struct Assignment {
  std::string key;  ///< For a phase's key, "phase.2.lesion.fraction".
  Value value;
  std::string origin;
};

/// One position on an axis.
struct Condition {
  Value label;  ///< The swept key's value, or the condition's name.
  std::vector<Assignment> assignments;
};

struct Axis {
  /// Its name in results.nc, which netCDF must allow.
  [[nodiscard]] std::string dimension() const;
  [[nodiscard]] bool sets(std::string_view key) const;
  [[nodiscard]] bool numeric() const;
  /// The position of the condition that a text such as "bump", "2e-3" or "net=bump" means.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view text) const;

  std::string name;
  std::vector<Condition> conditions;
  bool named = false;  ///< Named conditions, and not the values of one key.
  bool logarithmic = false;
  std::string range;  ///< The TOML of the range that gave the values, if one did.
  std::string origin;
};

/// An `[[expect]]` table: where the mean of a measure over runs should lie.
struct Expectation {
  std::string measure;
  std::vector<std::string>
      at;  ///< Conditions, such as "network=bump". Other axes take every value.
  std::optional<std::int64_t> block;
  std::map<std::string, double> bounds;  ///< "above", "below", "near" and "within".
  std::string origin;
};

/// A validated study. read_study() makes one.
struct Study {
  /// With the defaults of the built-in model, or of another family.
  Study();
  explicit Study(std::shared_ptr<const Family> model_family);

  [[nodiscard]] StudyKeys keys() const { return {parameters.table(), settings.table()}; }
  [[nodiscard]] Position end() const { return Position::after_test(settings.blocks()); }
  [[nodiscard]] bool has_earlier_numerics() const {
    return !settings.is_default("numerics.version");
  }
  /// Whether it says, or it goes without saying, which way its score is better.
  [[nodiscard]] bool knows_what_is_better() const {
    return !survey.score.empty() &&
           (survey.score == "reward" || !settings.is_default("analysis.score") ||
            settings.flag("analysis.less_is_better"));
  }

  /// Only a reward has one by default.
  [[nodiscard]] bool has_criterion() const {
    return survey.score == "reward" || origins.contains("analysis.criterion");
  }
  [[nodiscard]] std::size_t points() const;
  [[nodiscard]] std::size_t networks() const { return points() * settings.runs(); }
  /// The point's position on each axis. The first axis is slowest.
  [[nodiscard]] std::vector<std::size_t> indices(std::size_t point) const;
  [[nodiscard]] std::size_t point_at(const std::vector<std::size_t>& positions) const;
  /// Such as "learning.rate = 0.01, network = bump".
  [[nodiscard]] std::string describe(std::size_t point) const;
  /// A message, with the point and the run that it is about.
  [[nodiscard]] std::string in_network(std::size_t point, std::size_t run,
                                       std::string_view message) const;
  [[nodiscard]] std::vector<Phase> phases(std::size_t point) const;
  [[nodiscard]] std::shared_ptr<const Point> point(std::size_t index) const {
    if (!candidates.empty() && candidates[index].point) return candidates[index].point;
    return family->point(phases(index), settings, files);
  }

  [[nodiscard]] const Study& as_written() const { return searched ? *searched : *this; }

  /// The keys that a candidate sets. There are none if it can't run.
  [[nodiscard]] std::vector<Assignment> candidate_changes(std::size_t point) const;
  [[nodiscard]] bool is_refused(std::size_t point) const {
    return !candidates.empty() && !candidates[point].refusal.empty();
  }
  /// The lowest seed above this one that no point uses.
  [[nodiscard]] std::int64_t unused_seed_after(std::int64_t seed) const;
  [[nodiscard]] std::set<std::int64_t> seeds() const;

  [[nodiscard]] const Axis* find_axis(std::string_view axis_name) const;

  /// The axis and the position on it that `plot.compare_to` names, if it is set.
  [[nodiscard]] std::optional<std::pair<std::size_t, std::size_t>> baseline() const {
    return survey.baseline;
  }

  std::string name;
  std::filesystem::path folder;  ///< Of its file, if it has one.
  std::shared_ptr<const Family> family;
  std::string model;  ///< The name of its text among `files`. Empty for the built-in model.
  std::map<std::string, std::string>
      used_files;  ///< Likewise, by the names that the model has for them.
  Settings settings;
  Values parameters;  ///< Before the sweep and the phases change them.
  std::vector<int> phase_blocks;
  std::vector<Assignment> phase_changes;
  std::vector<Axis> axes;
  std::vector<Expectation> expectations;
  std::optional<Search> search;
  /// A search runs as a study with one more axis, `candidate`, which has one of these for each
  /// point.
  std::vector<Candidate> candidates;
  std::shared_ptr<const Study> searched;  ///< The study as it was written, if this one has those.
  std::map<std::string, std::string> origins;  ///< Of the keys that were set.

  Files files;
  Survey survey;
  std::vector<std::string> warnings;

  /// It describes stored results. Then it keeps its numerics version, and is read even if this
  /// version would refuse to run it.
  bool is_stored = false;
  std::string objection;       ///< That refusal.
  bool is_driven = false;      ///< By a program, which can read a constant that nothing else does.
  bool is_bare_model = false;  ///< It names a model and says nothing else.
};

/// The text without the spaces or the quotes around it.
std::string_view bare(std::string_view text);

}  // namespace spikevote
