#pragma once

// Which of a study's points are best.

#include "results/results.hpp"

namespace spikevote {

using AxisList = std::vector<std::size_t>;

/// The score, with the sign that makes more of it better.
double merit(const Study& study, double score);

/// The axes that set a key of the group `task`. Points that differ on one don't compete.
AxisList task_axes(const Study& study);

/// The axis that `plot.compare_to` is on, or else the first whose values aren't numbers. One that
/// sets the task comes last.
std::optional<std::size_t> axis_of_conditions(const Study& study);

/// The points that have the same values on some axes.
struct Contest {
  std::vector<std::size_t> positions;  ///< On each of those.
  std::string name;                    ///< Such as "task.noise = 0.5". Empty if there are none.
  /// The best first: by the number of runs with no final score, and then by the mean of the others.
  std::vector<std::size_t> points;
};
std::vector<Contest> contests(const Results& results, const AxisList& apart);

/// The contests that tables and reports show. There are none if nothing can be called best.
std::vector<Contest> usual_contests(const Results& results);

/// For each condition on an axis, its best point in the contest.
std::vector<std::size_t> best_of_each(const Study& study, const Contest& contest, std::size_t axis);

}  // namespace spikevote
