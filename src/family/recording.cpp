#include "family/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "family/family.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote {

constexpr std::string_view counted_mark = "counted ";

std::vector<Key> track_keys() {
  return {
      names_key("record.final", "variables to keep at the end, such as \"feed.w\""),
      names_key("record.by_block", "variables to keep at the start and after each block"),
      names_key("record.by_trial", "variables and measures to keep after each learning trial"),
      names_key("record.by_test_trial",
                "variables and measures to keep after each trial of each test"),
      names_key("record.by_step", "variables to keep after each step of the chosen trials"),
      names_key("record.spikes", "populations whose spikes are listed, in the chosen trials"),
      choice_key("record.step_kind", {"last", "test", "learning"},
                 "which trials to choose from; last takes the final test, or the learning trials "
                 "if there are no tests"),
      integers_key("record.step_trials", {-1}, {-1e15, 1e15},
                   "the chosen trials, from 0, or back from -1 for the last"),
      integers_key("record.step_runs", {0}, {0, 1e9},
                   "the runs whose steps are kept; empty for all"),
      integers_key("record.step_cells", {}, {0, 1e9},
                   "the cells whose steps are kept; empty for all"),
      integer_key("record.step_every", 1, {1, 1e7},
                  "steps from one that is kept to the next; spikes between are counted"),
  };
}

Recording::Recording(const Values& settings, const Point& point)
    : every(settings.count("record.step_every")), blocks_(settings.count("protocol.blocks")) {
  std::vector<Recordable> all;
  for (const Cadence cadence : cadences) {
    const std::string key = "record." + name_of(cadence);
    for (const std::string& name : settings.names(key)) {
      if (all.empty()) all = point.recordables();
      try {
        add_track(settings, all, name, cadence);
      } catch (const InputError& error) {
        throw KeyError({key}, fmt::format("\"{}\": {}", key, error.what()));
      }
    }
  }
  settings.require(blocks_ > 0 || !has(Cadence::by_trial), {"record.by_trial", "protocol.blocks"},
                   "records by trial need learning trials");
  const bool is_tested = std::ranges::any_of(
      point.outlines, [](const PhaseOutline& phase) { return phase.test_trials > 0; });
  settings.require(is_tested || !has(Cadence::by_test_trial), {"record.by_test_trial"},
                   "records by test trial need protocol.test_trials above 0");
  if (has(Cadence::by_step) || !spike_lists.empty()) choose_trials(settings, point);
}

void Recording::add_track(const Values& settings, const std::vector<Recordable>& all,
                          const std::string& name, Cadence cadence) {
  const bool is_population = cadence == Cadence::spikes && name.find('.') == std::string::npos;
  Track track{recordable_named(all, is_population ? name + ".spike" : name), cadence, {}};
  if (std::ranges::count(track.offered, cadence) == 0) {
    std::vector<std::string> keys;
    for (const Cadence other : track.offered) keys.push_back("record." + name_of(other));
    throw InputError(fmt::format("\"{}\" can be kept only by {}{}", name, fmt::join(keys, " or "),
                                 track.kind == Track::Kind::measure
                                     ? ". The results have every measure by block anyway"
                                     : ""));
  }
  const auto is_same = [&](const Track& other) {
    return other.name == track.name && other.cadence == cadence;
  };
  if (std::ranges::any_of(tracks, is_same) || std::ranges::any_of(spike_lists, is_same)) return;
  if (cadence == Cadence::spikes) return spike_lists.push_back(track);
  if (cadence == Cadence::by_step && !track.is_list()) {
    const auto& cells = settings.integers("record.step_cells");
    const std::set ordered(cells.begin(), cells.end());
    track.cells.assign(ordered.begin(), ordered.end());
  }
  if (track.width() == 0 && !track.is_list())
    throw InputError(fmt::format(R"("{}" has none of the cells in "record.step_cells")", name));
  if (track.width() > 1e9) throw InputError(fmt::format("\"{}\" has over a billion members", name));
  tracks.push_back(track);
  if (track.kind != Track::Kind::sparse) return;
  for (const char* end : {".pre", ".post"})
    add_track(settings, all, track.group() + end, Cadence::final);
}

void Recording::choose_trials(const Values& settings, const Point& point) {
  const std::int64_t tests = point.outline_at(blocks_).test_trials;
  const std::string& kind = settings.text("record.step_kind");
  steps_are_learning = kind == "learning" || (kind == "last" && tests == 0);
  const std::int64_t count = steps_are_learning ? point.learning_trials_before(blocks_) : tests;
  const auto& given = settings.integers("record.step_trials");
  settings.require(!given.empty() && std::set(given.begin(), given.end()).size() == given.size(),
                   {"record.step_trials"}, "the chosen trials must be one or more different ones");
  for (const std::int64_t trial : given) {
    settings.require(
        trial >= -count && trial < count, {"record.step_trials", "record.step_kind"},
        fmt::format("{} has {}, counted from 0", steps_are_learning ? "learning" : "the last test",
                    counted(count, "trial")));
    trials.push_back(trial < 0 ? trial + count : trial);
  }
  runs_ = settings.integers("record.step_runs");
  std::ranges::sort(runs_);
  settings.require(runs_.empty() || runs_.front() < settings.integer("runs"),
                   {"record.step_runs", "runs"}, "the study must have one of the chosen runs");
  has_every_trial = tests == 0 && std::ssize(trials) == count &&
                    (runs_.empty() || std::ssize(runs_) >= settings.integer("runs"));
}

bool Recording::has(Cadence cadence) const {
  return std::ranges::count(tracks, cadence, &Track::cadence) > 0;
}

bool Recording::has_steps_of(std::uint32_t run) const {
  return !trials.empty() && (runs_.empty() || std::ranges::binary_search(runs_, std::int64_t{run}));
}

std::size_t Recording::series_of(const Track& track) const {
  if (track.cadence == Cadence::by_test_trial) return blocks_ + 1;
  return track.cadence < Cadence::by_step ? 1 : trials.size();
}

std::string Recording::series(const Track& track, std::int64_t trial) const {
  std::string name = "/" + track.stored_name();
  if (track.cadence == Cadence::final) return fmt::format("{} {}", name, blocks_);
  if (track.cadence == Cadence::by_test_trial) return fmt::format("{} {}", name, trial);
  if (track.cadence < Cadence::by_step) return name;
  if (counts_spikes(track)) name.insert(1, counted_mark);
  return of_trial(name, trial);
}

std::string Recording::of_trial(const std::string& name, std::int64_t trial) const {
  return steps_are_learning ? fmt::format("{} learning {}", name, trial)
                            : fmt::format("{} test {} {}", name, blocks_, trial);
}

std::string Recording::stored_series(const History& history, const Track& track,
                                     std::int64_t trial) const {
  std::string name = series(track, trial);
  if (counts_spikes(track) && !history.records.contains(name)) name.erase(1, counted_mark.size());
  return name;
}

std::int64_t Recording::trials_before(const Point& point, Position position) const {
  const bool learning = position.step == Position::Step::learning;
  if (steps_are_learning)
    return point.learning_trials_before(position.block) + (learning ? position.done : 0);
  if (position.block < blocks_) return 0;
  return position.step == Position::Step::testing ? position.done : INT64_MAX;
}

bool Recording::was_missed(const Point& point, const History& history, std::uint32_t run) const {
  const auto has_no_spikes = [&](std::int64_t trial) {
    return trial < trials_before(point, history.position) && !length(history, trial);
  };
  if (!spike_lists.empty() && has_steps_of(run) && std::ranges::any_of(trials, has_no_spikes))
    return true;
  return std::ranges::any_of(tracks, [&](const Track& track) {
    const auto lacks = [&](std::int64_t trial) {
      return !history.records.contains(stored_series(history, track, trial));
    };
    if (track.cadence == Cadence::final)
      return history.position.block >= blocks_ && history.position != Position() && lacks(0);
    return track.cadence == Cadence::by_step && has_steps_of(run) &&
           std::ranges::any_of(trials, [&](std::int64_t trial) {
             return trial < trials_before(point, history.position) && lacks(trial);
           });
  });
}

std::optional<std::int64_t> Recording::chosen_trial(const Network& network, Order& order) const {
  const Position position = network.history.position;
  const bool in_last_test = position.step == Position::Step::testing && position.block == blocks_;
  const bool applies =
      steps_are_learning ? position.step == Position::Step::learning : in_last_test;
  if (!applies || !has_steps_of(network.run)) return std::nullopt;
  const std::int64_t next = trials_before(*network.point, position);
  for (const std::int64_t trial : trials) {
    if (trial >= next) order.trials = std::clamp<std::int64_t>(trial - next, 1, order.trials);
  }
  return std::ranges::count(trials, next) > 0 ? std::optional(next) : std::nullopt;
}

double Recording::held_bytes(const Point& point, std::uint32_t run) const {
  double floats = has_steps_of(run) ? 2.0 * page_floats * spike_lists.size() : 0;
  for (const Track& track : tracks) {
    if (track.cadence != Cadence::by_step) {
      const auto rows = track.cadence == Cadence::by_trial ? point.learning_trials_before(blocks_)
                                                           : std::int64_t{blocks_} + 1;
      floats += track.width() + std::min<double>(track.width() * rows, page_floats);
    } else if (has_steps_of(run)) {
      floats += track.width() +
                std::min(track.width() * 2 * point.outline_at(blocks_).trial_steps / every, 1e6);
    }
  }
  return 2 * sizeof(float) * floats;
}

void Recording::keep(Network& network, const Track& track, std::size_t rows,
                     std::span<const float> values, std::int64_t trial, bool is_last) const {
  const std::string name = series(track, trial);
  Array& array = network.history.records[name][0];
  if (array.shape.empty() || (array.shape[0] == 0 && rows > 0)) {
    array.shape = track.shape();
    if (track.is_list()) array.shape = {values.size() / std::max<std::size_t>(rows, 1)};
    if (track.cadence == Cadence::spikes) array.shape = {2};
    array.shape.insert(array.shape.begin(), 0);
  }
  array.shape[0] += rows;
  // Back ends differ in the sign of a zero, and in which NaN they make.
  for (const float value : values)
    array.values.push_back(std::isnan(value) ? std::nanf("") : value + 0.0F);
  if (network.take_pages && (is_last || array.values.size() >= page_floats))
    network.take_pages(name, array, is_last);
}

void Recording::keep_length(Network& network, std::int64_t trial, int steps) const {
  if (!spike_lists.empty())
    network.history.records[of_trial("steps", trial)][0] = {{}, {static_cast<float>(steps)}};
}

std::optional<int> Recording::length(const History& history, std::int64_t trial) const {
  const auto found = history.records.find(of_trial("steps", trial));
  return found == history.records.end()
             ? std::nullopt
             : std::optional(static_cast<int>(found->second.at(0).values[0]));
}

void Recording::keep_block(Network& network, int block,
                           const std::function<std::vector<float>(const Track&)>& read) const {
  for (const Track& track : tracks) {
    const bool ends = track.cadence == Cadence::final && block == blocks_;
    if (ends || track.cadence == Cadence::by_block)
      keep(network, track, 1, track.row_of(read(track)), 0, ends);
  }
}

}  // namespace spikevote
