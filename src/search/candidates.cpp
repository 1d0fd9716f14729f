#include "search/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "search/proposer.hpp"
#include "store/identity.hpp"
#include "study/validate.hpp"
#include "support/error.hpp"
#include "support/threads.hpp"

namespace spikevote::search {
namespace {

/// More than this are made again when they are needed, to save memory.
constexpr std::size_t most_points_kept = 20'000;

void drop_records(Study& study) {
  for (const Key& key : study.settings.table().keys()) {
    if (!key.name.starts_with("record.") && key.name != "plot.path") continue;
    Value none = std::holds_alternative<bool>(key.fallback) ? false : key.fallback;
    if (std::ranges::count(key.choices, "none") > 0) none = "none";
    study.settings.set(key.name, none);
  }
}

void check_candidate(Study& study, std::size_t point) {
  Candidate& own = study.candidates[point];
  try {
    const auto plan = study.point(point);
    for (const Doubt& doubt : plan->doubts) {
      if (doubt.is_objection) throw InputError(doubt.text);
    }
    if (study.candidates.size() <= most_points_kept) own.point = plan;
  } catch (const InputError& error) {
    own.refusal = error.what();
  }
  own.identity = point_identity(study, point);
}

/// Each end is tried with the other keys as the study has them.
void check_ends(Study& study, const Search& search) {
  const Study& written = study.as_written();
  for (std::size_t k = 0; k < search.over.size(); ++k) {
    const SearchedKey& key = search.over[k];
    for (const double share : key.is_formula() ? std::vector<double>() : std::vector{0.0, 1.0}) {
      std::vector<Candidate> ends(written.points());
      for (std::size_t point = 0; point < ends.size(); ++point) {
        const std::vector<Phase> phases = written.phases(point);
        for (const SearchedKey& other : search.over) {
          const auto [phase, name] = split_phase(other.key);
          ends[point].values.push_back(
              phases[std::max<std::size_t>(phase, 1) - 1].parameters[name]);
        }
        ends[point].values[k] = key.at(share);
      }
      set_candidates(study, std::move(ends));
      const auto sound = std::ranges::find(study.candidates, "", &Candidate::refusal);
      // One key alone can't be judged where another's range may make up for it.
      if (sound == study.candidates.end() && search.over.size() == 1)
        throw LocatedError(key.origin,
                           fmt::format("the range can't reach {}: {}", to_text(key.at(share)),
                                       study.candidates.front().refusal));
      if (sound != study.candidates.end() && sound->point)
        study.survey.shapes.try_emplace(sound->point->sizes + sound->point->shape, sound->point);
    }
  }
}

}  // namespace

Study with_candidate_axis(const Study& written) {
  Study study = written;
  drop_records(study);
  // What the study's records made sense of is no mistake here.
  study.survey = {};
  study.is_driven = true;
  for (const char* key : {"plot.labels", "plot.limits", "plot.scales"})
    study.settings.set(key, study.keys().known(key).fallback);
  validate(study);
  for (const char* key : {"plot.labels", "plot.limits", "plot.scales"})
    study.settings.set(key, written.settings[key]);
  study.is_driven = false;
  study.warnings = written.warnings;
  study.settings.set("store.state_limit_mb", 0.0);
  study.searched = std::make_shared<Study>(written);
  study.axes.push_back({.name = "candidate", .named = true});
  const Search& search = written.search.value();  // NOLINT(*-optional-access)
  if (!written.knows_what_is_better())
    throw LocatedError(
        search.origin,
        "a search must know which way is better. Set analysis.score to the measure that should be "
        "high, and analysis.less_is_better = true if it should be low");
  check_ends(study, search);
  return study;
}

void set_candidates(Study& study, std::vector<Candidate> candidates) {
  const Study& written = study.as_written();
  const std::size_t each = candidates.size() / written.points();
  std::vector<Condition>& conditions = study.axes.back().conditions;
  conditions.clear();
  for (std::int64_t k = 0; std::cmp_less(k, each); ++k) conditions.push_back({k});
  study.candidates = std::move(candidates);
  for (const auto total : {&Survey::trials, &Survey::work, &Survey::state_bytes})
    study.survey.*total = written.survey.*total * static_cast<double>(each);
  Threads(0).for_each(study.candidates.size(), [&](std::size_t point) {
    if (study.candidates[point].identity.empty()) check_candidate(study, point);
  });
}

Study planned(Study study) {
  if (!study.search || study.searched) return study;
  Search numbers = *study.search;
  if (numbers.method == "formula") numbers.over.clear();
  Study all = with_candidate_axis(study);
  std::vector<Candidate> candidates;
  for (std::size_t point = 0; point < study.points(); ++point) {
    const auto seed = study.phases(point).front().parameters.integer("seed");
    for (Proposal& values : numbers.over.empty() ? std::vector<Proposal>(numbers.budget)
                                                 : make_sobol(numbers, seed)->propose())
      candidates.push_back({std::move(values)});
  }
  set_candidates(all, std::move(candidates));
  return all;
}

}  // namespace spikevote::search
