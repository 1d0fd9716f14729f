#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plot/figures.hpp"
#include "plot/layout.hpp"
#include "plot/prose.hpp"
#include "plot/quantity.hpp"
#include "support/text.hpp"

namespace spikevote::plot {
namespace {

constexpr std::size_t most_panels = 12;

/// A band goes behind all that is drawn already, so that it tints no curve.
void add_band(Panel& panel, const Rows& rows, const Series& own) {
  panel.layers.insert(panel.layers.begin(),
                      {rows, "using 1:3:4 with filledcurves " + own.colour, ""});
}

/// Draws the measures' figures. Each kind has a panel for each slice of the axes that it leaves.
class Painter {
 public:
  Painter(const Results& results, std::vector<Figure>& figures)
      : results_(results), study_(results.study()), figures_(figures) {
    while (last_ > 0 && !tested(last_)) --last_;
  }

  void curves(const std::string& name, const std::vector<Quantity>& quantities, AxisIndex series) {
    add(name, quantities, {series}, "against learning trials",
        [&](const Quantity& quantity, const Slice& slice) {
          Panel panel{.x = trials_ruler(), .setup = phase_marks(study_.point_at(slice.positions))};
          Rows level;
          for (const Series& own : series_along(study_, slice, series)) {
            const std::size_t point = study_.point_at(own.slice.positions);
            Rows rows;
            for (int block = 0; block <= results_.blocks(); ++block) {
              rows.push_back(row(static_cast<double>(results_.learning_trials(point, block)),
                                 quantity, point, block));
              panel.x.add(rows.back()[0]);
            }
            add_band(panel, rows, own);
            panel.layers.push_back(
                {rows,
                 fmt::format("using 1:2 with linespoints lw 2 pt {} ps {} {}", own.symbol,
                             rows.size() > 24 ? 0 : 0.45, own.colour),
                 own.title});
            const double height = quantity.level(point);
            for (const auto& at : rows) level.push_back({at[0], height});
            level.push_back({missing, missing});
          }
          add_level(panel, quantity, std::move(level));
          return panel;
        });
  }

  void against(const std::string& name, const std::vector<Quantity>& quantities, std::size_t x,
               AxisIndex series) {
    const Scale scale(study_, study_.axes[x]);
    add(name, quantities, {series, x}, after_last_block(),
        [&](const Quantity& quantity, const Slice& slice) {
          Panel panel{.x = scale.ruler()};
          Rows level;
          Rows saturated;
          for (const Series& own : series_along(study_, slice, series)) {
            Rows rows;
            for (std::size_t rank = 0; rank < scale.order().size(); ++rank) {
              const std::size_t point =
                  study_.point_at(own.slice.at(x, scale.order()[rank]).positions);
              rows.push_back(row(scale.at(rank), quantity, point, last_));
              if (!scale.numeric()) level.push_back({scale.edge(rank), quantity.level(point)});
              level.push_back(
                  {scale.numeric() ? scale.at(rank) : scale.edge(rank + 1), quantity.level(point)});
              if (results_.saturated(point)) saturated.push_back(rows.back());
            }
            level.push_back({missing, missing});
            add_points(panel, rows, own, series ? std::nullopt : AxisIndex(x));
          }
          add_level(panel, quantity, std::move(level));
          panel.layers.push_back(
              {saturated, "using 1:2 with points pt 2 ps 1.1 lc rgb 'black'", "saturated"});
          return panel;
        });
  }

  void map(const std::vector<Quantity>& quantities, std::size_t x, std::size_t y) {
    const Scale across(study_, study_.axes[x]);
    const Scale up(study_, study_.axes[y]);
    add("map", quantities, {std::nullopt, x, y}, after_last_block(),
        [&](const Quantity& quantity, const Slice& slice) {
          Rows cells;
          Rows saturated;
          Ruler level;
          for (std::size_t i = 0; i < across.order().size(); ++i) {
            for (std::size_t j = 0; j < up.order().size(); ++j) {
              const std::size_t point =
                  study_.point_at(slice.at(x, across.order()[i]).at(y, up.order()[j]).positions);
              const double value = quantity.band(point, last_).middle;
              shared_.add(value);
              level.add(quantity.level(point));
              if (std::isnan(value)) continue;
              cells.push_back({across.at(i), up.at(j), across.edge(i), across.edge(i + 1),
                               up.edge(j), up.edge(j + 1), value});
              if (results_.saturated(point)) saturated.push_back({across.at(i), up.at(j)});
            }
          }
          if (level.low == level.high) {
            shared_.add(level.low);
            shared_.label = fmt::format("{}; chance {:.2g}", quantity.label, level.low);
          }
          shared_.margin = 0;
          const double size = std::min(
              0.7, 11.0 / static_cast<double>(std::max(across.order().size(), up.order().size())));
          return Panel{
              .x = across.ruler(),
              .y = up.ruler(),
              .colours = Ruler(),
              .setup = sequential_palette,
              .layers = {{cells, "using 1:2:3:4:5:6:7 with boxxyerror lc palette", ""},
                         {saturated,
                          fmt::format("using 1:2 with points pt 2 ps {} lc rgb '#ff7f50'", size),
                          "saturated"}}};
        });
  }

 private:
  /// If the points are conditions, and there is no other series, each has its own colour.
  void add_points(Panel& panel, const Rows& rows, const Series& own, AxisIndex along) const {
    const auto bars = [&](const Series& look) {
      return fmt::format("using 1:2:3:4 with {} lw 1.5 pt {} ps 0.6 {}",
                         panel.x.names.empty() ? "yerrorlines" : "yerrorbars", look.symbol,
                         look.colour);
    };
    if (rows.size() > 40) {
      add_band(panel, rows, own);
      panel.layers.push_back({rows, "using 1:2 with lines lw 2 " + own.colour, own.title});
    } else if (along && !panel.x.names.empty()) {
      for (std::size_t k = 0; k < rows.size(); ++k)
        panel.layers.push_back({{rows[k]}, bars(series_at(study_, own.slice, along, k)), ""});
    } else {
      panel.layers.push_back({rows, bars(own), own.title});
    }
  }

  [[nodiscard]] bool tested(int block) const {
    for (std::size_t point = 0; point < results_.points(); ++point) {
      if (results_.counted_runs(point, block) > 0) return true;
    }
    return false;
  }

  [[nodiscard]] std::string after_last_block() const {
    if (last_ == 0) return "without learning";
    return fmt::format("after {}", counted(last_, "learning block"));
  }

  [[nodiscard]] std::string phase_marks(std::size_t point) const {
    std::string text;
    int block = 0;
    for (std::size_t phase = 1; phase < study_.phase_blocks.size(); ++phase) {
      block += study_.phase_blocks[phase - 1];
      text += fmt::format(
          "set arrow from {0},graph 0 to {0},graph 1 nohead dt 3 lc rgb '#444444'\n"
          "set label 'phase {1}' at {0},graph 0.04 offset 0.5,0\n",
          results_.learning_trials(point, block), phase + 1);
    }
    return text;
  }

  std::vector<double> row(double x, const Quantity& quantity, std::size_t point, int block) {
    const auto [middle, low, high] = quantity.band(point, block);
    for (const double value : {middle, low, high}) shared_.add(value);
    return {x, middle, low, high};
  }

  void add_level(Panel& panel, const Quantity& quantity, Rows rows) {
    for (const auto& level : rows) shared_.add(level[1]);
    panel.layers.push_back(
        {std::move(rows), "using 1:2 with lines dt 2 lc rgb '#666666'", quantity.level_name});
  }

  /// The quantities share a figure if each has one panel, and else each gets its own. The first of
  /// the `used` axes is that of the series.
  template <class Draw>
  void add(const std::string& name, const std::vector<Quantity>& quantities,
           const std::vector<AxisIndex>& used, const std::string& subject, Draw draw) {
    const Slices slices(study_, used, most_panels);
    const bool together = slices.all.size() == 1;
    for (const Quantity& quantity : quantities) {
      if (!together || &quantity == &quantities.front())
        figures_.push_back({together ? name : name + "-" + quantity.name,
                            "",
                            {},
                            legend_title(study_, used.front())});
      Figure& figure = figures_.back();
      shared_ = {.name = quantity.is_measure ? quantity.name : "",
                 .label = quantity.label,
                 .margin = 0.05};
      const auto first = std::ssize(figure.panels);
      for (const Slice& slice : slices.all)
        figure.panels.emplace_back(draw(quantity, slice)).title =
            title_with_failures(results_, slice, used);
      for (Panel& panel : std::span(figure.panels).subspan(first))
        (panel.colours ? *panel.colours : panel.y) = shared_;
      figure.caption += fmt::format(
          "{} {}: {}.{} ", capitalised(quantity.label), subject,
          figure.panels.back().colours ? "the mean over runs" : quantity.meaning, slices.note);
    }
  }

  const Results& results_;
  const Study& study_;
  std::vector<Figure>& figures_;
  int last_ = results_.blocks();  ///< The last block that any network has been tested at.
  Ruler shared_;                  ///< By the panels of one quantity.
};

}  // namespace

std::vector<Measure> plotted_measures(const Study& study) {
  const std::vector<Measure>& all = study.survey.measures;
  const auto& names = study.settings.is_default("plot.measures")
                          ? study.survey.featured
                          : study.settings.names("plot.measures");
  std::vector<Measure> chosen;
  chosen.reserve(names.size());
  for (const std::string& name : names)
    chosen.push_back(*std::ranges::find(all, name, &Measure::name));
  return chosen;
}

std::vector<Figure> measure_figures(const Results& results) {
  const Study& study = results.study();
  std::vector<Quantity> spreads;
  std::vector<Quantity> intervals;
  std::vector<Quantity> differences;
  for (const Measure& measure : plotted_measures(study)) {
    spreads.push_back(measure.name == "latency" ? latency_of(results, measure)
                                                : quantity_of(results, measure, false));
    intervals.push_back(quantity_of(results, measure, true));
    differences.push_back(difference_of(results, measure));
  }

  if (spreads.empty()) return {};
  const auto [x, y, series] = Roles(study);
  const bool few_y = !y || study.axes[*y].conditions.size() <= 6;
  const AxisIndex second = series ? series : y;
  std::vector<Figure> figures;
  Painter painter(results, figures);
  // Beside a raster, a curve of one point says nothing.
  const bool is_one_point = results.blocks() == 1 && !study.survey.spike_lists.empty() &&
                            study.point(0)->outlines.front().test_trials == 0;
  // A study that an earlier release stored has the curve, and drawing it again must lose nothing.
  const bool is_wanted = results.blocks() > 0 && (!study.settings.is_default("plot.measures") ||
                                                  study.has_earlier_numerics());
  if (!is_one_point && (is_wanted || !is_plain_simulation(study)))
    painter.curves("learning", spreads, series ? series : x);
  if (x && few_y) painter.against("parameter", intervals, *x, second);
  if (x && y) painter.map(intervals, *x, *y);
  if (const auto baseline = study.baseline()) {
    if (x && study.axes[*x].numeric()) {
      painter.against("difference", differences, *x, second);
    } else {
      painter.curves("difference", differences, baseline->first);
    }
  }
  return figures;
}

}  // namespace spikevote::plot
