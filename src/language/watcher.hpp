#pragma once

#include <mutex>
#include <vector>

#include "language/point.hpp"

namespace spikevote::language {

/// What the point's records need of a chosen trial's steps.
Watched watched_by(const ModelPoint& point);

/// Puts the steps of one chosen trial into a network's records, while the trial runs.
class Watcher {
 public:
  /// The watchers of a batch share the mutex, since they share the store.
  Watcher(Network& network, std::int64_t trial, std::mutex& mutex);

  void operator()(const Steps& steps);
  /// Call it once the trial has ended, or if it never ran.
  void finish();

 private:
  [[nodiscard]] const std::vector<Steps::Spike>& spikes_of(const Track& track,
                                                           const Steps& steps) const;
  void count_spikes(const Track& track, const Steps& steps, bool is_last);
  void keep(const Steps& steps, bool is_last);

  /// The rows of a track of counted spikes that may still grow, since the last row also gets those
  /// after it.
  struct OpenRows {
    int first = 0;
    std::vector<float> counts;
  };

  Network& network_;
  const ModelPoint& point_;
  std::int64_t trial_;
  std::mutex& mutex_;
  int end_ = 0;
  std::map<const Track*, OpenRows> open_rows_;
};

}  // namespace spikevote::language
