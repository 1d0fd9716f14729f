#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "plot/aggregate.hpp"
#include "plot/figures.hpp"
#include "plot/layout.hpp"
#include "plot/track_reader.hpp"
#include "support/text.hpp"

namespace spikevote::plot {
namespace {

void add_raster_and_rate(Figure& figure, const TrackReader& reader, const Track& track,
                         const Ruler& time) {
  const std::vector<std::int64_t> cells = track.kept(0);
  Raster raster(reader.shape(track)[0], cells.back() + 1, reader.when(track, 0),
                reader.when(track, 1) - reader.when(track, 0));
  std::vector<double> before{0};
  reader.for_each_row(track, [&](std::size_t index, std::span<const float> row) {
    before.push_back(std::accumulate(row.begin(), row.end(), before.back()));
    for (std::size_t k = 0; k < row.size(); ++k) raster.add(index, cells[k], row[k]);
  });
  const double row_ms = reader.plan->dt_ms * reader.plan->recording.every;
  const double cell_ms =
      reader.shape(track)[1] * (reader.counts_spikes(track) ? row_ms : reader.plan->dt_ms);
  const std::string group = label_from(track.group(), "");
  raster.draw_in(figure.panels.emplace_back(
      Panel{.x = time, .y = counting_ruler(cell_label(track.group()), cells.back() + 1.0)}));
  figure.panels.push_back(
      {.x = time, .y = {.label = group + " rate (Hz)", .low = 0, .margin = 0.03}});
  figure.panels.back().show({rates_from(before, reader.when(track, 0), row_ms, cell_ms),
                             std::string("using 1:2 with lines ") + ink, ""});
}

std::string cell_title(const Track& track, std::size_t cell) {
  const auto& names = track.members[0].names;
  return names ? names->at(cell) : fmt::format("{} {}", cell_label(track.group()), cell);
}

/// Up to four members, within the time that is shown.
Panel traces_of(const TrackReader& reader, const Track& track, const Ruler& time) {
  const double row_ms = reader.when(track, 1) - reader.when(track, 0);
  const Envelope empty(
      std::min(reader.shape(track)[0],
               static_cast<std::size_t>(std::max((time.high - time.low) / row_ms, 0.0)) + 1));
  std::vector<Envelope> lines;
  reader.for_each_row(track, [&](std::size_t index, std::span<const float> row) {
    lines.resize(std::min<std::size_t>(row.size(), 4), empty);
    if (reader.when(track, index + 1) < time.low || reader.when(track, index) - row_ms > time.high)
      return;
    for (std::size_t k = 0; k < lines.size(); ++k)
      lines[k].add(reader.when(track, index), row[k * row.size() / lines.size()]);
  });
  Panel panel{.x = time, .y = ruler_of(track)};
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const bool is_named = lines.size() > 1 && track.kind == Track::Kind::cells;
    const std::size_t cell =
        is_named ? track.kept(0)[k * reader.shape(track)[1] / lines.size()] : 0;
    panel.show({lines[k].rows(),
                "using 1:2 with lines " + (lines.size() == 1 ? ink : shade(k, lines.size())),
                is_named ? cell_title(track, cell) : ""});
  }
  return panel;
}

Figure trace_figure(const Results& results, std::span<const StoredTrack> tracks,
                    const std::string& name) {
  const Study& study = results.study();
  const Slices slices(study, {}, 3);
  const int run = first_stepped_run(study);
  Figure figure{
      name,
      fmt::format("The first chosen trial of run {}. A variable shows up to four of its members.{}",
                  run, slices.note)};
  for (const Slice& slice : slices.all) {
    const TrackReader reader(results, study.point_at(slice.positions), run);
    const std::size_t rows = reader.shape(tracks.front())[0];
    if (rows == 0) continue;
    const Ruler time = shown_time(study, reader.when(tracks.front(), rows - 1));
    const std::size_t first = figure.panels.size();
    for (const Track& track : tracks) {
      if (track.kind == Track::Kind::spikes) {
        add_raster_and_rate(figure, reader, track, time);
      } else {
        figure.panels.push_back(traces_of(reader, track, time));
      }
    }
    figure.panels[first].title = slice.title;
    figure.stack = figure.panels.size() - first;
  }
  return figure;
}

/// `plot.path`, or else a group's x and y.
std::vector<Track> path_tracks(const Study& study) {
  const auto& tracks = study.survey.tracks;
  const auto& names = study.settings.names("plot.path");
  for (const Cadence cadence : {Cadence::by_step, Cadence::by_trial}) {
    for (const Track& x : tracks) {
      if (x.cadence != cadence || x.name != (names.empty() ? x.group() + ".x" : names[0])) continue;
      for (const Track& y : tracks) {
        if (y.cadence == cadence && y.name == (names.empty() ? x.group() + ".y" : names[1]))
          return {x, y};
      }
    }
  }
  return {};
}

Rows path_of(const TrackReader& reader, const std::vector<Track>& tracks, std::size_t chosen) {
  std::vector<float> xs;
  reader.for_each_row(
      tracks[0], [&](std::size_t /*index*/, std::span<const float> row) { xs.push_back(row[0]); },
      chosen);
  Envelope path(xs.size(), 20'000);
  reader.for_each_row(
      tracks[1],
      [&](std::size_t index, std::span<const float> row) { path.add(xs[index], row[0]); }, chosen);
  return path.rows();
}

Figure path_figure(const Results& results) {
  const Study& study = results.study();
  const std::vector<Track> tracks = path_tracks(study);
  if (tracks.empty()) return {};
  const bool steps = tracks[0].cadence == Cadence::by_step;
  const Slices slices(study, {}, 8);
  const int run = steps ? first_stepped_run(study) : 0;
  Figure figure{"path",
                fmt::format("{} against {} in run {}, {}.{}", capitalised(tracks[1].meaning),
                            tracks[0].meaning, run,
                            steps ? "from the dot on" : "after each learning trial", slices.note)};
  for (const Slice& slice : slices.all) {
    const TrackReader reader(results, study.point_at(slice.positions), run);
    Panel panel{
        .title = slice.title, .x = ruler_of(tracks[0]), .y = ruler_of(tracks[1]), .square = true};
    const auto& trials = reader.plan->recording.trials;
    if (!steps)
      panel.show({path_of(reader, tracks, 0),
                  std::string("using 1:2 with points pt 7 ps 0.25 ") + ink, ""});
    for (std::size_t k = 0, count = steps ? std::min<std::size_t>(trials.size(), 8) : 0; k < count;
         ++k) {
      const Rows path = path_of(reader, tracks, k);
      if (path.empty()) continue;
      panel.show({path, "using 1:2 with lines lw 1.5 " + shade(k, count),
                  fmt::format("trial {}", trials[k])});
      panel.show({{path.front()}, "using 1:2 with points pt 7 ps 0.6 " + shade(k, count), ""});
    }
    if (study.settings.is_default("plot.path")) {  // So that distances are true.
      for (const double end : {panel.x.low, panel.x.high}) panel.y.add(end);
      for (const double end : {panel.y.low, panel.y.high}) panel.x.add(end);
    }
    figure.panels.push_back(std::move(panel));
  }
  return figure;
}

}  // namespace

std::vector<Figure> step_figures(const Results& results) {
  std::vector<StoredTrack> tracks = results.study().survey.tracks;
  std::erase_if(tracks, [](const Track& track) { return track.cadence != Cadence::by_step; });
  std::vector<Figure> figures;
  for (std::size_t first = 0; first < tracks.size(); first += 8) {
    const auto some =
        std::span(tracks).subspan(first, std::min<std::size_t>(tracks.size() - first, 8));
    figures.push_back(trace_figure(
        results, some, first == 0 ? "traces" : fmt::format("traces-part{}", first / 8 + 1)));
  }
  figures.push_back(path_figure(results));
  return figures;
}

}  // namespace spikevote::plot
