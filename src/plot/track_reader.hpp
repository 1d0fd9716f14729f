#pragma once

#include "plot/figure.hpp"
#include "results/results.hpp"
#include "study/plot_settings.hpp"
#include "support/text.hpp"

namespace spikevote::plot {

inline Ruler ruler_of(const Track& track) {
  const std::string& unit = track.shown_unit.empty() ? track.unit : track.shown_unit;
  return {.name = track.name, .label = with_unit(track.meaning, unit), .margin = 0.05};
}

/// Such as "motor cell", or "cell" for a population that is called "cells".
inline std::string cell_label(const std::string& population) {
  const std::string words = label_from(population, "");
  if (words.ends_with("cells") || words.ends_with("neurons"))
    return words.substr(0, words.size() - 1);
  return words.ends_with("cell") || words.ends_with("neuron") ? words : words + " cell";
}

inline int first_stepped_run(const Study& study) {
  const auto& runs = study.settings.integers("record.step_runs");
  return runs.empty() ? 0 : static_cast<int>(std::ranges::min(runs));
}

/// The part of a trial of this length that `plot.limits` leaves.
inline Ruler shown_time(const Study& study, double end_ms) {
  Ruler time = time_ruler(end_ms);
  if (const auto limits = limits_in(study.settings.entries("plot.limits")[time.name])) {
    time.high = std::fmin(time.high, limits->second);
    time.low = std::fmin(std::fmax(time.low, limits->first), time.high);
  }
  return time;
}

/// Reads one network's tracks a row at a time, since they may not fit in memory.
class TrackReader {
 public:
  TrackReader(const Results& results, std::size_t point, int run)
      : plan(results.study().point(point)),
        results_(results),
        point_(point),
        run_(run),
        history_(results.history(point, run).value_or(History())) {}

  /// The rows and then the members. Of a track that the network lacks, there are no rows.
  [[nodiscard]] std::vector<std::size_t> shape(const Track& track, std::size_t chosen = 0) const {
    const auto series = find(track, chosen);
    return series && series->width() > 0 ? series->shape : std::vector<std::size_t>{0};
  }

  /// Calls action(index, row), with values in the unit that figures show.
  template <class Action>
  void for_each_row(const Track& track, Action action, std::size_t chosen = 0) const {
    const auto series = find(track, chosen);
    if (!series || series->width() == 0) return;
    std::size_t index = 0;
    std::vector<float> row;
    series->read([&, width = series->width()](std::span<const float> rows) {
      for (; !rows.empty(); rows = rows.subspan(width)) {
        row.assign(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(width));
        for (float& value : row) value *= track.shown_factor;
        action(index++, std::span<const float>(row));
      }
    });
  }

  [[nodiscard]] std::vector<float> last_row(const Track& track) const {
    std::vector<float> last;
    for_each_row(track, [&, rows = shape(track)[0]](std::size_t index, std::span<const float> row) {
      if (index + 1 == rows) last.assign(row.begin(), row.end());
    });
    return last;
  }

  /// Whether a row of spikes has all since the row before, and not only those of its own step.
  [[nodiscard]] bool counts_spikes(const Track& track) const {
    return history_.records.contains(plan->recording.series(track, plan->recording.trials.at(0)));
  }

  /// The time of a row of steps, in ms, or else the learning trials before a row.
  [[nodiscard]] double when(const Track& track, std::size_t row) const {
    if (track.cadence == Cadence::by_step)
      return plan->first_step_ms + ((row + 1.0) * plan->recording.every - 1) * plan->dt_ms;
    return track.cadence == Cadence::by_trial
               ? row + 1.0
               : static_cast<double>(plan->learning_trials_before(static_cast<int>(row)));
  }

  std::shared_ptr<const Point> plan;

 private:
  [[nodiscard]] std::optional<Results::Series> find(const Track& track, std::size_t chosen) const {
    return results_.series(track, point_, run_, *plan, history_, chosen);
  }

  const Results& results_;
  std::size_t point_;
  int run_;
  History history_;
};

}  // namespace spikevote::plot
