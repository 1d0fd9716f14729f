#pragma once

// What a study measures and records, by name, unit and dimensions.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "family/track.hpp"

namespace spikevote {

class Point;

struct Measure {
  std::string name;
  std::string unit;  ///< "1" if it has none.
  std::string meaning;
};

struct Dimension {
  using Coordinate =
      std::variant<std::vector<std::int64_t>, std::vector<double>, std::vector<std::string>>;

  /// Numbered from `first`, with its name for a meaning.
  static Dimension counting(const std::string& name, std::size_t size, std::int64_t first = 0);

  [[nodiscard]] std::size_t size() const {
    return unlabelled + std::visit([](const auto& values) { return values.size(); }, coordinate);
  }

  std::string name;
  std::string unit;
  std::string meaning;
  Coordinate coordinate;
  bool centred = false;        ///< A smaller network's values lie in its middle, not at its start.
  std::size_t unlabelled = 0;  ///< Its size, if it has no coordinate.
};

/// The tests at which something is recorded.
enum class When : std::uint8_t { none, first, last, every };

/// From "none", "first", "final" or "blocks".
When when_of(std::string_view choice);

/// An array that a study keeps for each network.
struct Record {
  std::string name;
  std::string unit;
  std::string meaning;
  When when;
  std::vector<std::string> dimensions;  ///< Those after `run` and `block`.
  bool averaged = false;                ///< The results hold only its mean over runs.
};

/// A track at its largest over a study's points.
struct StoredTrack : Track {
  std::vector<std::string> dimensions;  ///< Those after `run`.
};

/// What a study needs to know about all its points together.
struct Survey {
  [[nodiscard]] const Dimension* find_dimension(std::string_view name) const;
  /// The size of one of the records' dimensions.
  [[nodiscard]] std::size_t extent(std::string_view name) const {
    return find_dimension(name)->size();
  }
  [[nodiscard]] bool has_series() const { return !tracks.empty() || !spike_lists.empty(); }
  /// The most bytes that one network's measures and records take.
  [[nodiscard]] double record_bytes(int blocks) const;

  // The model's family fills these in.
  std::vector<Measure> measures;
  std::string score;                  ///< The measure by which points are ranked, if there is any.
  bool scores_by_area = false;        ///< Under its learning curve, and not by its final value.
  std::vector<std::string> featured;  ///< The measures that are drawn, unless the study says.
  std::vector<Record> records;
  std::vector<StoredTrack> tracks;
  std::vector<StoredTrack> spike_lists;  ///< The one dimension of each is its population's cells.
  double track_bytes = 0;                ///< Of the whole study.
  double track_values = 0;               ///< Before spikes are packed.
  std::vector<Dimension> dimensions;     ///< The records', at their largest over the points.
  bool records_state = false;            ///< Whether the records need the networks' final states.
  std::vector<std::string> warnings;
  /// A program that drives networks can set any variable, and a study of a model can record any.
  std::vector<std::string> unset_variables;
  std::vector<std::string> unread_variables;

  /// One point of each size, by Point::sizes and Point::shape.
  std::map<std::string, std::shared_ptr<const Point>> shapes;
  std::optional<std::pair<std::size_t, std::size_t>> baseline;
  std::size_t learning_trials = 0;  ///< The most of any point.
  bool learns = false;              ///< Whether anything in any point does.
  /// Sums over the points, for one run.
  double trials = 0;
  double state_bytes = 0;
  double work = 0;  ///< See PhaseOutline::trial_work.
};

}  // namespace spikevote
