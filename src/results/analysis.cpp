#include "results/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include <utility>
#include "results/ranking.hpp"
#include "support/text.hpp"

namespace spikevote {

RunSummary::RunSummary(const Results& results, std::size_t point, int run)
    : final_score(std::nan("")), area(final_score), trials_to_criterion(final_score) {
  const Study& study = results.study();
  if (study.survey.score.empty()) return;
  const auto score = [&](int block) {
    return results.values(study.survey.score, point, block)[run];
  };
  const auto trials = [&](int block) {
    return static_cast<double>(results.learning_trials(point, block));
  };
  // Without tests, a block's score is already the mean over its learning trials.
  const bool tested = !std::isnan(score(0));
  const double criterion =
      study.has_criterion() ? study.settings.real("analysis.criterion") : std::nan("");
  double sum = 0;
  for (int block = 0; block <= results.blocks(); ++block) {
    if (block > 0) {
      sum += (tested ? (score(block - 1) + score(block)) / 2 : score(block)) *
             (trials(block) - trials(block - 1));
    }
    if (std::isnan(trials_to_criterion) && merit(study, score(block)) >= merit(study, criterion))
      trials_to_criterion = trials(block);
  }
  final_score = score(results.blocks());
  area = results.blocks() > 0 ? sum / trials(results.blocks()) : final_score;
}

std::optional<std::size_t> baseline_of(const Study& study, std::size_t point) {
  const auto baseline = study.baseline();
  if (!baseline) return std::nullopt;
  auto positions = study.indices(point);
  if (std::exchange(positions[baseline->first], baseline->second) == baseline->second)
    return std::nullopt;
  return study.point_at(positions);
}

PairedTest paired_test(const Results& results, std::string_view measure, std::size_t point,
                       std::size_t baseline, int block) {
  const Study& study = results.study();
  const bool ranks = measure == study.survey.score && study.knows_what_is_better();
  return {results.values(measure, point, block), results.values(measure, baseline, block),
          ranks ? merit(study, 1) : 0};
}

std::vector<std::string> cautions(const Results& results) {
  std::vector<std::string> all = results.missing_signs_of_life();
  const auto note = [&](const Results::Findings& points, std::string_view what) {
    if (points.empty()) return;
    const auto& [first, cells] = *points.begin();
    all.push_back(fmt::format(
        "{} {} at {}{}", cells, what,
        points.size() == 1 ? "" : fmt::format("{} points, the first being ", points.size()),
        results.study().describe(first)));
  };
  // A search is meant to try values that don't work, so only its best draw these warnings.
  if (results.study().searched && results.study().axes.back().conditions.size() > 1)
    return results.verdict ? cautions(*results.verdict->best) : all;
  note(results.saturated(),
       fmt::format("saturate (a mean rate of {} Hz or more, or a spike at every second step)",
                   results.study().model.empty()
                       ? 100
                       : results.study().settings.real("analysis.saturation")));
  note(results.silent(), "fall silent (under one spike a trial from all of them)");
  // One warning for each cause, with how many networks it struck and the first of them.
  std::map<std::string, std::pair<std::size_t, std::size_t>> causes;
  for (const auto& [network, failure] : results.failures()) {
    if (failure.second != History::abandoned)
      ++causes.try_emplace(failure.second, 0, network).first->second.first;
  }
  for (const auto& [cause, struck] : causes | std::views::take(5)) {
    const auto [count, first] = struck;
    all.push_back(fmt::format(
        "{} failed, and from there on {} measures are NaN. The {}failure was {}",
        counted(count, "network"), count == 1 ? "its" : "their", count == 1 ? "" : "first ",
        results.study().in_network(first / results.runs(), first % results.runs(),
                                   cause.empty() ? "its values went non-finite" : cause)));
  }
  return all;
}

}  // namespace spikevote
