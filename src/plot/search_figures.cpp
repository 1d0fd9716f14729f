#include <fmt/format.h>

#include <algorithm>

#include "plot/figures.hpp"
#include "plot/layout.hpp"
#include "results/search_tables.hpp"
#include "search/tree.hpp"

namespace spikevote::plot {
namespace {

class SearchFigures {
 public:
  explicit SearchFigures(const Results& results)
      : results_(results),
        study_(results.study()),
        over_(study_.search.value().over),  // NOLINT(*-optional-access)
        each_(study_.axes.back().conditions.size()),
        points_(std::min(study_.as_written().points(), most_panels)) {
    for (std::size_t point = 0; point < points_ * each_; ++point) {
      const Statistics own(results.scores(point));
      scores_.push_back(own.count == results.runs() ? own.mean : missing);
      score_.add(scores_.back());
    }
  }

  std::vector<Figure> all() {
    std::vector figures{budget(), keys()};
    if (over_.size() > 1) figures.push_back(pairs());
    return figures;
  }

 private:
  static constexpr std::size_t most_panels = 36;

  [[nodiscard]] Panel panel(std::size_t point, Ruler x, Ruler y) const {
    const Study& written = study_.as_written();
    std::string title;
    const auto positions = written.indices(point);
    for (std::size_t a = 0; a < positions.size(); ++a)
      title += (a == 0 ? "" : ", ") + value_text(written.axes[a], positions[a]);
    return {title, std::move(x), std::move(y)};
  }

  [[nodiscard]] Ruler ruler_of(std::size_t key) const {
    const SearchedKey& own = over_[key];
    if (own.is_formula())
      return {.name = own.key, .label = "size of " + own.key, .margin = 0.04, .whole = true};
    const std::string& unit = study_.keys().of_network(own.key).unit;
    return {own.key,
            with_unit(own.key, unit.empty() ? "1" : unit),
            own.from.value_or(0),
            own.to.value_or(0),
            0.02,
            own.scale == "log"};
  }

  [[nodiscard]] double value(std::size_t candidate, std::size_t key) const {
    const Value& own = study_.candidates[candidate].values[key];
    return over_[key].is_formula() ? search::size_of_text(std::get<std::string>(own))
                                   : as_real(own);
  }

  /// Shows row(candidate) for each of a point's candidates, and marks its best.
  template <class Row>
  void scatter(Panel& panel, std::size_t point, const std::string& marks, Row row) const {
    Rows scored;
    Rows failed;
    for (std::size_t k = point * each_; k < (point + 1) * each_; ++k)
      (std::isnan(scores_[k]) ? failed : scored).push_back(row(k));
    const double size = std::clamp(6 / std::sqrt(each_), 0.15, 0.6);
    // Where the score is an axis, those that failed stand at its worst.
    const double worst = study_.settings.flag("analysis.less_is_better") ? score_.high : score_.low;
    for (auto& own : failed) own[1] = std::isnan(own[1]) ? worst : own[1];
    panel.show({failed, fmt::format("using 1:2 with points pt 2 ps {} lc rgb '#bbbbbb'", size),
                "a run failed"});
    panel.show(
        {scored, fmt::format("{} pt 7 ps {}", marks, size), panel.colours ? "" : "candidate"});
    if (results_.verdict)
      panel.show({{row(results_.verdict->winners[point].point)},
                  "using 1:2 with points pt 6 ps 1.4 lw 1.5 " + colour(1),
                  "chosen"});
  }

  [[nodiscard]] static std::string shown(std::size_t panels, std::size_t all) {
    return panels == all
               ? ""
               : fmt::format(" It shows {} of {} panels. candidates.csv has all the numbers.",
                             panels, all);
  }

  [[nodiscard]] Figure budget() const {
    Figure figure{"search",
                  "Each candidate's mean score, in the order in which they were tried. The line is "
                  "the best so far, which luck flatters." +
                      shown(points_, study_.as_written().points())};
    for (std::size_t point = 0; point < points_; ++point) {
      Panel& own = figure.panels.emplace_back(panel(
          point, {.name = "candidate", .label = "candidates tried", .margin = 0.02, .whole = true},
          score_));
      scatter(own, point, dots(),
              [&](std::size_t k) { return std::vector{k % each_ + 1.0, scores_[k]}; });
      Rows line;
      for (std::size_t k = point * each_, best = k; k < (point + 1) * each_; ++k) {
        best = results_.rank(k) < results_.rank(best) ? k : best;
        line.push_back({k % each_ + 1.0, scores_[best]});
      }
      own.show({line, fmt::format("using 1:2 with steps lw 2 {}", ink), "best so far"});
    }
    return figure;
  }

  [[nodiscard]] Figure keys() const {
    Figure figure{"search_keys",
                  "The score against each searched key. A formula's size counts its operators, "
                  "arguments and constants."};
    for (std::size_t k = 0; k < std::min(points_ * over_.size(), most_panels); ++k) {
      const std::size_t key = k % over_.size();
      Panel& own = figure.panels.emplace_back(panel(k / over_.size(), ruler_of(key), score_));
      scatter(own, k / over_.size(), dots(), [&](std::size_t candidate) {
        return std::vector{value(candidate, key), scores_[candidate]};
      });
    }
    figure.caption += shown(figure.panels.size(), study_.as_written().points() * over_.size());
    return figure;
  }

  [[nodiscard]] Figure pairs() const {
    Figure figure{"search_pairs", "The score, as a colour, against each pair of searched keys."};
    for (std::size_t point = 0; point < points_; ++point) {
      for (std::size_t y = 1; y < over_.size(); ++y) {
        for (std::size_t x = 0; x < y && figure.panels.size() < most_panels; ++x) {
          Panel& own = figure.panels.emplace_back(panel(point, ruler_of(x), ruler_of(y)));
          own.colours.emplace(score_).margin = 0;
          own.setup = sequential_palette;
          scatter(own, point, "using 1:2:3 with points lc palette",
                  [&](std::size_t k) { return std::vector{value(k, x), value(k, y), scores_[k]}; });
        }
      }
    }
    figure.caption += shown(figure.panels.size(),
                            study_.as_written().points() * over_.size() * (over_.size() - 1) / 2);
    return figure;
  }

  static std::string dots() { return "using 1:2 with points " + colour(0); }

  const Results& results_;
  const Study& study_;
  const std::vector<SearchedKey>& over_;
  std::size_t each_;
  std::size_t points_;  ///< Of the sweep, that are drawn.
  Ruler score_{.name = study_.survey.score, .label = score_name(study_), .margin = 0.05};
  std::vector<double> scores_;  ///< NaN if any run has none.
};

}  // namespace

std::vector<Figure> search_figures(const Results& results) { return SearchFigures(results).all(); }

}  // namespace spikevote::plot
