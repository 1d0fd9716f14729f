#include "language/watcher.hpp"

#include <algorithm>
#include <cmath>

namespace spikevote::language {

Watched watched_by(const ModelPoint& point) {
  const Recording& recording = point.recording;
  Watched watched{.every = recording.every};
  std::set<int> spikes;
  for (const Track& track : recording.spike_lists) spikes.insert(track.source);
  for (const Track& track : recording.tracks) {
    if (recording.counts_spikes(track)) {
      spikes.insert(track.source);
    } else if (track.cadence == Cadence::by_step) {
      watched.values.push_back({track.source, track.picks()});
    }
  }
  watched.spikes.assign(spikes.begin(), spikes.end());
  return watched;
}

Watcher::Watcher(Network& network, std::int64_t trial, std::mutex& mutex)
    : network_(network), point_(as_model(*network.point)), trial_(trial), mutex_(mutex) {}

void Watcher::operator()(const Steps& steps) {
  end_ = steps.end;
  keep(steps, false);
}

void Watcher::finish() {
  Steps none_left{.end = end_};
  none_left.values.resize(point_.watched.values.size());
  none_left.spikes.resize(point_.watched.spikes.size());
  keep(none_left, true);
  point_.recording.keep_length(network_, trial_, end_);
}

const std::vector<Steps::Spike>& Watcher::spikes_of(const Track& track, const Steps& steps) const {
  const std::vector<int>& variables = point_.watched.spikes;
  return steps.spikes[std::ranges::find(variables, track.source) - variables.begin()];
}

void Watcher::keep(const Steps& steps, bool is_last) {
  const std::scoped_lock lock(mutex_);
  const Recording& recording = point_.recording;
  for (auto values = steps.values.begin(); const Track& track : recording.tracks) {
    if (recording.counts_spikes(track)) {
      count_spikes(track, steps, is_last);
    } else if (track.cadence == Cadence::by_step) {
      recording.keep(network_, track, steps.rows, *values++, trial_, is_last);
    }
  }
  for (const Track& track : recording.spike_lists) {
    std::vector<float> rows;
    const auto keep_rows = [&](bool ends) {
      recording.keep(network_, track, rows.size() / 2, rows, trial_, ends);
      rows.clear();
    };
    for (const auto& [step, cell, count] : spikes_of(track, steps)) {
      // A whole number is so many spikes, and any other number one.
      const int copies =
          count > 1 && count <= 0x1p24F && count == std::floor(count) ? static_cast<int>(count) : 1;
      for (int k = 0; k < copies && !std::isnan(count); ++k)
        rows.insert(rows.end(), {static_cast<float>(step), static_cast<float>(cell)});
      if (rows.size() > page_floats) keep_rows(false);
    }
    keep_rows(is_last);
  }
}

void Watcher::count_spikes(const Track& track, const Steps& steps, bool is_last) {
  const int every = point_.recording.every;
  const std::vector<std::uint32_t> cells = track.picks();
  auto& [first, counts] = open_rows_[&track];
  const int whole = steps.end / every;
  counts.resize((whole + 1 - first) * cells.size());
  for (const auto& [step, cell, count] : spikes_of(track, steps)) {
    const auto found = std::ranges::lower_bound(cells, static_cast<std::uint32_t>(cell));
    if (found != cells.end() && std::cmp_equal(*found, cell))
      counts[(step / every - first) * cells.size() + (found - cells.begin())] += count;
  }
  for (std::size_t k = counts.size() - cells.size(); is_last && whole > 0 && k < counts.size(); ++k)
    counts[k - cells.size()] += counts[k];

  const int rows = std::max(whole - (is_last ? 0 : 1) - first, 0);
  point_.recording.keep(network_, track, rows, std::span(counts).first(rows * cells.size()), trial_,
                        is_last);
  counts.erase(counts.begin(), counts.begin() + rows * std::ssize(cells));
  first += rows;
}

}  // namespace spikevote::language
