#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "builtin/figures/figures.hpp"
#include "plot/aggregate.hpp"
#include "plot/image.hpp"
#include "plot/layout.hpp"

namespace spikevote::plot {
namespace {

/// The first matrix of an array: its last two dimensions.
Eigen::Map<const RowMajor> matrix_of(const Array& array) {
  const auto& shape = array.shape;
  return {array.values.data(), static_cast<Eigen::Index>(shape[shape.size() - 2]),
          static_cast<Eigen::Index>(shape.back())};
}

Rows by_offset(const Array& profile) {
  Rows rows;
  double offset = -std::floor(static_cast<double>(profile.values.size()) / 2);
  for (const float value : profile.values) rows.push_back({offset++, value});
  return rows;
}

Figure profile_figure(const Results& results) {
  const Study& study = results.study();
  const Roles roles(study);
  const AxisIndex series = roles.series ? roles.series : roles.x;
  const Slices slices(study, {series}, 4);
  const int block = last_block(study, "eligibility_profile");
  Figure figure{
      "profiles",
      fmt::format("Profiles at block {}: means over test trials and runs.{}", block, slices.note),
      {},
      legend_title(study, series)};
  for (const Slice& slice : slices.all) {
    for (const bool change : {false, true}) {
      Panel panel{
          .title = slice.title,
          .x = {.label = fmt::format("offset from the {} (cells)", change ? "target" : "decision"),
                .whole = true},
          .y = {.label = change ? "weight change (mV)" : "eligibility", .margin = 0.05},
          .setup = "set xzeroaxis lt 1 dt 2 lc rgb '#666666'\n"};
      for (const Series& own : series_along(study, slice, series)) {
        const auto profile =
            results.mean_record(change ? "weight_change_profile" : "eligibility_profile",
                                study.point_at(own.slice.positions), block);
        if (profile)
          panel.show({by_offset(*profile), "using 1:2 with lines lw 2 " + own.colour, own.title});
      }
      figure.panels.push_back(std::move(panel));
    }
  }
  return figure;
}

/// A panel for each of a few points that have the record, from its mean over runs.
template <class Draw>
Figure mean_figure(const Results& results, const std::string& record, const std::string& caption,
                   Draw draw) {
  const Slices slices(results.study(), {}, 8);
  Figure figure{record, caption + slices.note, {}};
  for (const Slice& slice : slices.all) {
    const auto mean =
        results.mean_record(record, results.study().point_at(slice.positions), results.blocks());
    if (mean) figure.panels.emplace_back(draw(matrix_of(*mean))).title = slice.title;
  }
  share_colours(figure.panels);
  return figure;
}

Figure weight_figure(const Results& results) {
  return mean_figure(
      results, "weights", "Final weights, the mean over runs.", [](const auto& weights) {
        return image_of(weights, "input cell", "action cell", {"feed.w", "weight (mV)"});
      });
}

Figure confusion_figure(const Results& results) {
  const auto& classes = std::get<std::vector<std::string>>(
      results.study().survey.find_dimension("true_class")->coordinate);
  return mean_figure(
      results, "confusion", "Decisions in the last test, as a share of each class's trials.",
      [&](const auto& counts) {
        Panel panel = image_of(counts.colwise() / counts.rowwise().sum().max(1e-9F), "chosen class",
                               "true class", {"", "share of trials", 0, 1});
        panel.x.names = panel.y.names = classes;
        return panel;
      });
}

/// Adds the raster of a history's first traced trial, and the potential of its busiest cell.
void add_traced_trial(Figure& figure, const std::string& title, const Point& point,
                      const History& history, int block) {
  const PhaseOutline& outline = point.outline_at(block);
  const auto spikes = point.record(history, 0, "spikes", block);
  const auto membrane = point.record(history, 0, "membrane", block);
  const auto target = point.record(history, 0, "traced_target", block);
  const auto decision = point.record(history, 0, "traced_decision", block);
  if (!spikes || !membrane || !target || !decision) return;
  const auto fired = matrix_of(*spikes);
  const auto cells = static_cast<double>(fired.cols());
  const double end_ms = outline.fact("window_ms");
  Eigen::Index busiest = 0;
  fired.colwise().sum().maxCoeff(&busiest);

  Raster raster(fired.rows(), fired.cols(), 0, end_ms / static_cast<double>(fired.rows()));
  Rows potential;
  Rows own_spikes;
  for (Eigen::Index step = 0; step < fired.rows(); ++step) {
    const double time_ms = static_cast<double>(step) * end_ms / static_cast<double>(fired.rows());
    potential.push_back({time_ms, matrix_of(*membrane)(step, busiest)});
    if (fired(step, busiest) > 0) own_spikes.push_back(potential.back());
    for (Eigen::Index cell = 0; cell < fired.cols(); ++cell)
      raster.add(step, cell, fired(step, cell));
  }

  const double classes = outline.fact("classes");
  const auto line_at = [&](const Array& choice) {
    const double value = choice.values.front();
    const double cell = classes > 0 ? (value + 0.5) * cells / classes - 0.5
                                    : value * cells / (2 * std::numbers::pi);
    return Rows{{0, cell}, {end_ms, cell}};
  };
  const bool has_target = !outline.facts.contains("arena_cm");
  figure.panels.push_back(
      {.title = title,
       .x = time_ruler(end_ms),
       .y = counting_ruler("action cell", cells),
       .layers = {

           {has_target ? line_at(*target) : Rows(), "using 1:2 with lines lw 2 " + colour(2),
            "target"},
           {line_at(*decision), "using 1:2 with lines lw 2 dt 2 " + colour(3), "decision"}}});
  raster.draw_in(figure.panels.back());
  Panel& trace = figure.panels.emplace_back(
      Panel{title,
            time_ruler(end_ms),
            {.label = fmt::format("potential of cell {} (mV)", busiest), .margin = 0.05}});
  trace.show({potential, std::string("using 1:2 with lines ") + ink, ""});
  trace.show({own_spikes, "using 1:2 with points pt 7 ps 0.4 " + colour(4), "spike"});
}

Figure raster_figure(const Results& results) {
  const Study& study = results.study();
  const int block = last_block(study, "spikes");
  const Slices slices(study, {}, 4);
  Figure figure{"raster",
                fmt::format("Run 0's first traced trial at block {}, and its busiest cell.{}",
                            block, slices.note),
                {}};
  for (const Slice& slice : slices.all) {
    const std::size_t point = study.point_at(slice.positions);
    if (const auto history = results.history(point, 0)) {
      add_traced_trial(figure, slice.title, *study.point(point), *history, block);
    }
  }
  return figure;
}

}  // namespace

std::vector<Figure> record_figures(const Results& results) {
  std::vector<Figure> figures;
  const auto add = [&](std::string_view record, auto draw) {
    if (std::ranges::count(results.study().survey.records, record, &Record::name) > 0)
      figures.push_back(draw(results));
  };
  add("eligibility_profile", profile_figure);
  add("weights", weight_figure);
  add("spikes", raster_figure);
  add("confusion", confusion_figure);
  return figures;
}

}  // namespace spikevote::plot
