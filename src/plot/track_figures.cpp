#include <fmt/format.h>

#include <algorithm>

#include "plot/aggregate.hpp"
#include "plot/figures.hpp"
#include "plot/image.hpp"
#include "plot/layout.hpp"
#include "plot/track_reader.hpp"
#include "support/portable.hpp"
#include "support/text.hpp"

namespace spikevote::plot {
namespace {

constexpr int most_runs_averaged = 64;
constexpr std::size_t bins = 40;

/// The figures of one track.
class TrackPainter {
 public:
  TrackPainter(const Results& results, const Track& track)
      : results_(results), study_(results.study()), track_(track) {}

  [[nodiscard]] std::vector<Figure> figures() const {
    const bool ends = track_.cadence == Cadence::final;
    if (track_.kind == Track::Kind::ends) return {};
    if (track_.kind >= Track::Kind::dense) {
      return {of_first_run("", "at the end", &TrackPainter::matrix),
              of_first_run("-histogram", ends ? "at the end" : "over learning",
                           ends ? &TrackPainter::histogram : &TrackPainter::histograms)};
    }
    if (track_.members.empty() && ends) return {};  // A number for each run needs no figure.
    if (track_.members.empty() || ends) return {means()};
    return {of_first_run("", "over learning", &TrackPainter::cells_over_learning)};
  }

 private:
  [[nodiscard]] std::string cell_label(std::size_t dimension) const {
    const std::string& name = track_.members[dimension].dimension;
    return name.ends_with("_cell") ? plot::cell_label(name.substr(0, name.size() - 5))
                                   : label_from(name, "");
  }
  [[nodiscard]] Ruler colour_ruler() const {
    Ruler ruler = ruler_of(track_);
    ruler.margin = 0;
    return ruler;
  }

  [[nodiscard]] Figure of_first_run(const char* suffix, const char* when,
                                    Panel (TrackPainter::*draw)(const TrackReader&) const) const {
    const Slices slices(study_, {}, 8);
    Figure figure{
        "record-" + track_.stored_name() + suffix,
        fmt::format("{} {}, in run 0.{}", capitalised(track_.meaning), when, slices.note)};
    for (const Slice& slice : slices.all) {
      const TrackReader reader(results_, study_.point_at(slice.positions), 0);
      if (reader.shape(track_)[0] > 0)
        figure.panels.emplace_back((this->*draw)(reader)).title = slice.title;
    }
    share_colours(figure.panels);
    return figure;
  }

  [[nodiscard]] Panel matrix(const TrackReader& reader) const {
    const std::vector<float> values = reader.last_row(track_);
    if (track_.kind == Track::Kind::dense) {
      const auto shape = reader.shape(track_);
      return image_of(RowMajor::Map(values.data(), shape[1], shape[2]), cell_label(1),
                      cell_label(0), colour_ruler());
    }
    const auto ends = [&](const char* end) {
      return reader.last_row(
          *std::ranges::find(study_.survey.tracks, track_.group() + end, &Track::name));
    };
    const std::vector<float> pre = ends(".pre");
    const std::vector<float> post = ends(".post");
    Panel panel{.x = counting_ruler("presynaptic cell", 1),
                .y = counting_ruler("postsynaptic cell", 1)};
    Layer layer;
    if (pre.size() > 30'000) {
      Pixels pixels(std::lround(std::ranges::max(pre)) + 1,
                    std::lround(std::ranges::max(post)) + 1);
      for (std::size_t k = 0; k < pre.size(); ++k)
        pixels.add(std::lround(pre[k]), std::lround(post[k]), values[k]);
      layer = {pixels.image(true), "using 1:2:3 with image"};
    } else {
      for (std::size_t k = 0; k < pre.size(); ++k)
        layer.rows.push_back({pre[k], post[k], values[k]});
      layer.style = fmt::format("using 1:2:3 with points pt 5 ps {:.2f} lc palette",
                                std::clamp(12 / std::sqrt(pre.size() + 1), 0.1, 0.6));
    }
    Ruler& colours = panel.colours.emplace(colour_ruler());
    for (const auto& row : layer.rows) colours.add(row[2]);
    panel.show(std::move(layer));
    panel.x.margin = panel.y.margin = 0.02;
    return panel;
  }

  /// The share of the values in each bin of a range.
  static std::vector<double> shares_of(std::span<const float> values, const Ruler& range) {
    std::vector<double> shares(bins);
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      const auto bin =
          static_cast<std::size_t>(bins * (value - range.low) / (range.high - range.low));
      shares[std::min(bin, bins - 1)] += 1.0 / values.size();
    }
    return shares;
  }

  [[nodiscard]] Ruler range_of(const TrackReader& reader) const {
    Ruler range = colour_ruler();
    reader.for_each_row(track_, [&](std::size_t /*index*/, std::span<const float> row) {
      for (const float value : row) range.add(value);
    });
    if (range.low < range.high) return range;
    const double middle = std::isnan(range.low) ? 0 : range.low;
    for (const double side : {-1, 1})
      range.add(middle + side * std::max(0.05, 0.05 * std::abs(middle)));
    return range;
  }

  [[nodiscard]] Panel histogram(const TrackReader& reader) const {
    const Ruler range = range_of(reader);
    Rows bars;
    for (const double share : shares_of(reader.last_row(track_), range))
      bars.push_back({std::lerp(range.low, range.high, (bars.size() + 0.5) / bins), share});
    Panel panel{.x = range, .y = {.label = "share of synapses", .low = 0}};
    panel.show({bars, std::string("using 1:2 with boxes ") + ink + " fs solid 0.4 border", ""});
    return panel;
  }

  /// Calls action(means, from, to) for at most 100 stretches of learning trials, with the mean of
  /// summary(row) over the rows of each.
  template <class Summary, class Action>
  void for_each_column(const TrackReader& reader, Summary summary, Action action) const {
    const std::size_t rows = reader.shape(track_)[0];
    const auto length = divide_up<std::size_t>(rows, 100);
    const auto edge = [&](std::size_t row) {
      return (reader.when(track_, std::max<std::size_t>(row, 1) - 1) +
              reader.when(track_, std::min(row, rows - 1))) /
             2;
    };
    std::vector<double> means;
    reader.for_each_row(track_, [&](std::size_t index, std::span<const float> row) {
      const std::size_t first = index / length * length;
      const std::size_t end = std::min(first + length, rows);
      const std::vector<double> own = summary(row);
      means.resize(own.size());
      for (std::size_t k = 0; k < own.size(); ++k) means[k] += own[k] / (end - first);
      if (index + 1 == end) action(std::exchange(means, {}), edge(first), edge(end));
    });
  }

  [[nodiscard]] static Panel tiles(Rows cells, Ruler y, Ruler colours) {
    Panel panel{.x = trials_ruler(), .y = std::move(y)};
    for (const auto& cell : cells) {
      for (const std::size_t k : {2, 3}) panel.x.add(cell[k]);
      colours.add(cell.back());
    }
    panel.colours = std::move(colours);
    panel.layers.push_back(
        {std::move(cells), "using 1:2:3:4:5:6:7 with boxxyerror lc palette", ""});
    return panel;
  }

  [[nodiscard]] Panel histograms(const TrackReader& reader) const {
    const Ruler range = range_of(reader);
    const auto edge = [&](double bin) { return std::lerp(range.low, range.high, bin / bins); };
    Rows cells;
    const auto summary = [&](std::span<const float> row) { return shares_of(row, range); };
    for_each_column(
        reader, summary, [&](const std::vector<double>& shares, double from, double to) {
          for (double bin = 0; const double share : shares) {
            if (share > 0)
              cells.push_back({to, edge(bin + 0.5), from, to, edge(bin), edge(bin + 1), share});
            ++bin;
          }
        });
    return tiles(std::move(cells), range, {.label = "share of synapses", .logarithmic = true});
  }

  [[nodiscard]] Panel cells_over_learning(const TrackReader& reader) const {
    const std::size_t count = reader.shape(track_)[1];
    const auto height = divide_up<std::size_t>(count, 128);
    const auto summary = [&](std::span<const float> row) {
      std::vector<double> means(divide_up(count, height));
      for (std::size_t k = 0; k < count; ++k)
        means[k / height] +=
            row[k] / static_cast<double>(std::min(height, count - k / height * height));
      return means;
    };
    Rows cells;
    for_each_column(reader, summary, [&](const std::vector<double>& means, double from, double to) {
      for (std::size_t k = 0; k < count; k += height) {
        if (std::isfinite(means[k / height]))
          cells.push_back({to, 1.0 * k, from, to, k - 0.5, std::min(k + height, count) - 0.5,
                           means[k / height]});
      }
    });
    return tiles(std::move(cells), counting_ruler(cell_label(0), count), colour_ruler());
  }

  /// The mean over runs, against the cell or against learning trials, in at most 200 bins.
  [[nodiscard]] Rows mean_line(std::size_t point) const {
    std::map<std::size_t, std::array<double, 3>> sums;
    for (int run = 0; run < std::min(results_.runs(), most_runs_averaged); ++run) {
      const TrackReader reader(results_, point, run);
      const std::size_t rows = reader.shape(track_)[0];
      reader.for_each_row(track_, [&](std::size_t index, std::span<const float> row) {
        for (std::size_t k = 0; k < row.size(); ++k) {
          if (!std::isfinite(row[k])) continue;
          auto& [x, y, count] = sums[(index + k) / divide_up<std::size_t>(rows * row.size(), 200)];
          x += track_.members.empty() ? reader.when(track_, index) : k;
          y += row[k];
          ++count;
        }
      });
    }
    Rows line;
    for (const auto& [bin, sum] : sums) line.push_back({sum[0] / sum[2], sum[1] / sum[2]});
    return line;
  }

  [[nodiscard]] Figure means() const {
    const Roles roles(study_);
    const AxisIndex series = roles.series ? roles.series : roles.x;
    const Slices slices(study_, {series}, 6);
    Figure figure{
        "record-" + track_.stored_name(),
        fmt::format("{}: the mean over {}.{}", capitalised(track_.meaning),
                    counted(std::min(results_.runs(), most_runs_averaged), "run"), slices.note),
        {},
        legend_title(study_, series)};
    for (const Slice& slice : slices.all) {
      Panel& panel = figure.panels.emplace_back(
          Panel{title_with_failures(results_, slice, {series}),
                track_.members.empty() ? trials_ruler() : counting_ruler(cell_label(0), 1),
                ruler_of(track_)});
      for (const Series& own : series_along(study_, slice, series)) {
        const Rows line = mean_line(study_.point_at(own.slice.positions));
        panel.show({line,
                    fmt::format("using 1:2 with linespoints lw 1.5 pt {} ps {} {}", own.symbol,
                                line.size() > 24 ? 0 : 0.45, own.colour),
                    own.title});
      }
    }
    return figure;
  }

  const Results& results_;
  const Study& study_;
  const Track& track_;
};

}  // namespace

std::vector<Figure> track_figures(const Results& results) {
  std::vector<Figure> figures;
  for (const Track& track : results.study().survey.tracks) {
    if (track.cadence < Cadence::by_step)
      std::ranges::move(TrackPainter(results, track).figures(), std::back_inserter(figures));
  }
  return figures;
}

}  // namespace spikevote::plot
