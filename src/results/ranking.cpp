#include "results/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace spikevote {
namespace {

bool sets_the_task(const Axis& axis) {
  return std::ranges::any_of(axis.conditions, [](const Condition& condition) {
    return std::ranges::any_of(condition.assignments, [](const Assignment& change) {
      return split_phase(change.key).second.starts_with("task.");
    });
  });
}

}  // namespace

double merit(const Study& study, double score) {
  return study.settings.flag("analysis.less_is_better") ? -score : score;
}

AxisList task_axes(const Study& study) {
  AxisList axes;
  for (std::size_t a = 0; a < study.axes.size(); ++a) {
    if (sets_the_task(study.axes[a])) axes.push_back(a);
  }
  return axes;
}

std::optional<std::size_t> axis_of_conditions(const Study& study) {
  if (const auto baseline = study.baseline()) return baseline->first;
  for (const bool of_task : {false, true}) {
    for (std::size_t a = 0; a < study.axes.size(); ++a) {
      const Axis& axis = study.axes[a];
      if (!axis.numeric() && axis.conditions.size() > 1 && sets_the_task(axis) == of_task) return a;
    }
  }
  return std::nullopt;
}

std::vector<Contest> contests(const Results& results, const AxisList& apart) {
  const Study& study = results.study();
  using Rank = std::pair<search::Rank, std::size_t>;
  std::map<std::vector<std::size_t>, std::vector<Rank>> ranks;
  const auto enter = [&](std::size_t point, search::Rank rank) {
    const std::vector<std::size_t> all = study.indices(point);
    std::vector<std::size_t> positions;
    for (const std::size_t axis : apart) positions.push_back(all[axis]);
    ranks[positions].emplace_back(rank, point);
  };
  if (results.verdict) {
    for (const Winner& winner : results.verdict->winners) enter(winner.point, winner.rank);
  } else {
    for (std::size_t point = 0; point < results.points(); ++point)
      enter(point, results.rank(point));
  }
  std::vector<Contest> all;
  for (auto& [positions, ranked] : ranks) {
    Contest& contest = all.emplace_back(Contest{positions});
    for (std::size_t k = 0; k < apart.size(); ++k) {
      const Axis& axis = study.axes[apart[k]];
      contest.name += fmt::format("{}{} = {}", k == 0 ? "" : ", ", axis.name,
                                  to_text(axis.conditions[positions[k]].label));
    }
    std::ranges::sort(ranked);
    for (const Rank& rank : ranked) contest.points.push_back(rank.second);
  }
  return all;
}

std::vector<Contest> usual_contests(const Results& results) {
  if (!results.study().knows_what_is_better()) return {};
  std::vector<Contest> all = contests(results, task_axes(results.study()));
  std::erase_if(all, [&](const Contest& contest) {
    return contest.points.size() < 2 ||
           results.statistics(results.study().survey.score, contest.points[0], results.blocks())
                   .count == 0;
  });
  return all;
}

std::vector<std::size_t> best_of_each(const Study& study, const Contest& contest,
                                      std::size_t axis) {
  std::vector<std::size_t> best(study.axes[axis].conditions.size(), contest.points.front());
  for (std::size_t k = contest.points.size(); k-- > 0;)
    best[study.indices(contest.points[k])[axis]] = contest.points[k];
  return best;
}

}  // namespace spikevote
