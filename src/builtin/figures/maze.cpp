#include <fmt/format.h>

#include <cmath>

#include "builtin/figures/figures.hpp"
#include "plot/layout.hpp"

namespace spikevote::plot {
namespace {

Panel arena(const std::string& title, const PhaseOutline& maze) {
  const double size_cm = maze.fact("arena_cm");
  return {.title = title,
          .x = {"", "x (cm)", 0, size_cm},
          .y = {"", "y (cm)", 0, size_cm},
          .setup = fmt::format("set border 15\nset object circle at {:e},{:e} size {:e} back "
                               "fc rgb '#dddddd' fs solid 1 noborder\n",
                               maze.fact("goal_x_cm"), maze.fact("goal_y_cm"),
                               maze.fact("goal_radius_cm")),
          .square = true};
}

Panel swim_paths(Panel panel, const Array& paths) {
  const std::size_t length = 2 * paths.shape.at(1);
  for (std::size_t episode = 0; episode < std::min<std::size_t>(paths.shape.at(0), 8); ++episode) {
    Rows rows;
    const float* path = &paths.values[episode * length];
    for (std::size_t k = 0; k < length && !std::isnan(path[k]); k += 2)
      rows.push_back({path[k], path[k + 1]});
    panel.layers.push_back(
        {rows, "using 1:2 with lines lw 1.5 " + shade(episode, paths.shape[0]), ""});
    panel.layers.push_back({{rows.front()},
                            "using 1:2 with points pt 7 ps 0.6 " + shade(episode, paths.shape[0]),
                            ""});
  }
  return panel;
}

Panel with_arrows(Panel panel, double size_cm, const Array& directions) {
  Rows arrows;
  double longest = 0;
  for (auto arrow = directions.values.begin(); arrow != directions.values.end(); arrow += 4) {
    arrows.emplace_back(arrow, arrow + 4);
    longest = std::max<double>(longest, std::hypot(arrow[2], arrow[3]));
  }
  const double scale = longest > 0 ? 0.95 * size_cm / std::sqrt(arrows.size()) / longest : 0;
  panel.layers.push_back(
      {arrows,
       fmt::format("using ($1-$3*{0:e}):($2-$4*{0:e}):($3*{1:e}):($4*{1:e}) with vectors "
                   "head size graph 0.02,25 fixed lw 1.3 {2}",
                   scale / 2, scale, ink),
       ""});
  return panel;
}

}  // namespace

std::vector<Figure> maze_figures(const Results& results) {
  const Study& study = results.study();
  const int traced = last_block(study, "path");
  const Slices slices(study, {}, 8);
  Figure paths{"paths",
               fmt::format("Run 0's traced episodes at block {}. Dots mark the "
                           "starts, and the disc is the platform.{}",
                           traced, slices.note),
               {}};
  Figure directions{
      "directions",
      "The learned direction at each place, from the mean final weights." + slices.note,
      {}};
  for (const Slice& slice : slices.all) {
    const std::size_t point = study.point_at(slice.positions);
    const auto plan = study.point(point);
    const PhaseOutline& last = plan->outlines.back();
    if (!last.facts.contains("arena_cm")) continue;
    if (const auto found = results.record("path", point, 0, traced))
      paths.panels.push_back(swim_paths(arena(slice.title, plan->outline_at(traced)), *found));
    if (const auto found = results.mean_record("directions", point, results.blocks()))
      directions.panels.push_back(
          with_arrows(arena(slice.title, last), last.fact("arena_cm"), *found));
  }
  return {paths, directions};
}

}  // namespace spikevote::plot
