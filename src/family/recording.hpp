#pragma once

// A track's rows go into a series in the network's history. The series is an Array whose shape
// counts all its rows, but whose values are only those that the store has not yet taken as pages.

#include <functional>
#include <optional>

#include "family/engine.hpp"
#include "family/key.hpp"
#include "family/track.hpp"

namespace spikevote {

inline constexpr std::size_t page_floats = 65'536;
inline bool is_series(const std::string& record) { return record.starts_with('/'); }

std::vector<Key> track_keys();

/// The tracks of one sweep point.
class Recording {
 public:
  Recording() = default;
  /// Throws KeyError if the settings ask for what the point doesn't have.
  Recording(const Values& settings, const Point& point);

  [[nodiscard]] bool has(Cadence cadence) const;
  [[nodiscard]] bool has_steps_of(std::uint32_t run) const;
  /// A track has a series for each chosen trial, or for each test, or else just one.
  [[nodiscard]] std::size_t series_of(const Track& track) const;
  /// The series' name among a history's records. `trial` is the chosen trial for steps and spikes,
  /// and the block for a test's trials.
  [[nodiscard]] std::string series(const Track& track, std::int64_t trial = 0) const;
  /// The same, or the name of a series of spikes that an earlier version sampled and didn't count.
  [[nodiscard]] std::string stored_series(const History& history, const Track& track,
                                          std::int64_t trial = 0) const;
  /// Whether each row has the spikes since the row before. The last also has those after it.
  [[nodiscard]] bool counts_spikes(const Track& track) const {
    return every > 1 && track.kind == Track::Kind::spikes && track.cadence == Cadence::by_step;
  }
  /// Whether a history has gone past something that it should hold, as when a study grows.
  [[nodiscard]] bool was_missed(const Point& point, const History& history,
                                std::uint32_t run) const;

  /// Stops an order short of the next trial whose steps are kept. If it starts with one, that is
  /// returned, and is all that the order still asks for.
  std::optional<std::int64_t> chosen_trial(const Network& network, Order& order) const;
  /// The most that a network's tracks take of the host's memory.
  [[nodiscard]] double held_bytes(const Point& point, std::uint32_t run) const;

  void keep(Network& network, const Track& track, std::size_t rows, std::span<const float> values,
            std::int64_t trial = 0, bool is_last = false) const;
  /// The steps that a chosen trial took. They are kept only beside lists of spikes.
  void keep_length(Network& network, std::int64_t trial, int steps) const;
  [[nodiscard]] std::optional<int> length(const History& history, std::int64_t trial) const;
  /// Keeps what is due once a network has learned for `block` blocks. read() gives all the members.
  void keep_block(Network& network, int block,
                  const std::function<std::vector<float>(const Track&)>& read) const;

  std::vector<Track> tracks;
  std::vector<Track> spike_lists;
  bool steps_are_learning = false;
  /// Learning trials of the whole study, or trials of its last test.
  std::vector<std::int64_t> trials;
  int every = 1;
  bool has_every_trial = false;  ///< Whether all trials of all runs are chosen.

 private:
  void add_track(const Values& settings, const std::vector<Recordable>& all,
                 const std::string& name, Cadence cadence);
  void choose_trials(const Values& settings, const Point& point);
  [[nodiscard]] std::string of_trial(const std::string& name, std::int64_t trial) const;
  /// How many trials of the chosen kind lie before a position.
  [[nodiscard]] std::int64_t trials_before(const Point& point, Position position) const;

  std::vector<std::int64_t> runs_;
  int blocks_ = 0;
};

}  // namespace spikevote
