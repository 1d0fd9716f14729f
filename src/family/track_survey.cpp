#include "family/track_survey.hpp"

#include <algorithm>
#include <cmath>

namespace spikevote {
namespace {

void add_dimension(Survey& survey, Dimension dimension) {
  if (survey.find_dimension(dimension.name) == nullptr)
    survey.dimensions.push_back(std::move(dimension));
}

}  // namespace

Dimension step_dimension(std::size_t rows, int every) {
  Dimension steps = Dimension::counting("step", rows, 1);
  for (std::int64_t& step : std::get<0>(steps.coordinate)) step = step * every - 1;
  return steps;
}

/// Cells keep their names only if they have the same at every point.
void TrackSurveyor::note_members(const Track& track) {
  auto known = std::ranges::find(largest_, track.stored_name(), &Track::stored_name);
  if (known == largest_.end() || known->name != track.name) known = largest_.insert(known, track);
  for (std::size_t k = 0; k < track.members.size(); ++k) {
    auto& [dimension, size, names] = known->members[k];
    const auto& own = track.members[k].names;
    size = std::max(size, track.members[k].size);
    if (names != own && (!names || !own || *names != *own)) names = nullptr;
  }
}

void TrackSurveyor::add(const Point& point) {
  const Recording& recording = point.recording;
  const int blocks = settings_.count("protocol.blocks");
  const double runs = settings_.count("runs");
  for (const PhaseOutline& phase : point.outlines)
    test_trials_ = std::max(test_trials_, phase.test_trials);
  for (const Track& track : recording.spike_lists) note_members(track);
  for (const Track& track : recording.tracks) {
    note_members(track);
    const double steps = std::floor(point.outline_at(blocks).trial_steps / recording.every);
    const auto chosen_runs = static_cast<double>(settings_.integers("record.step_runs").size());
    const std::array rows{
        runs, runs * (blocks + 1), runs * point.learning_trials_before(blocks),
        (chosen_runs > 0 ? std::min(chosen_runs, runs) : runs) * steps * recording.trials.size(),
        runs * (blocks + 1) * test_trials_};
    const double values = rows.at(static_cast<int>(track.cadence)) * track.width();
    values_ += values;
    bytes_ += sizeof(float) * values / (track.kind == Track::Kind::spikes ? 32 : 1);
    steps_ = std::max(steps_, steps);
  }
}

/// Chosen cells get a dimension of their own if something else has all the cells.
std::vector<std::string> TrackSurveyor::member_dimensions(const Track& track, Survey& survey) {
  std::vector<std::string> names;
  for (std::size_t k = 0; k < track.members.size(); ++k) {
    Dimension own = Dimension::counting(track.members[k].dimension, 0);
    own.coordinate = track.is_list() ? std::vector<std::int64_t>{0} : track.kept(k);
    if (const auto& cell_names = track.members[k].names) {
      std::vector<std::string> labels;
      for (const std::int64_t cell : track.kept(k)) labels.push_back(cell_names->at(cell));
      own.coordinate = std::move(labels);
    }
    const Dimension* taken = survey.find_dimension(own.name);
    if (taken != nullptr && taken->coordinate != own.coordinate) own.name = "chosen_" + own.name;
    names.push_back(own.name);
    add_dimension(survey, std::move(own));
  }
  return names;
}

void TrackSurveyor::finish(Survey& survey) {
  survey.track_bytes = bytes_;
  survey.track_values = values_;
  // Those with all the cells come first, so that their dimensions get the plain names.
  for (const Track& track : largest_) {
    if (track.cadence != Cadence::spikes) continue;
    add_dimension(survey,
                  {"step_trial", "1", "chosen trial", settings_.integers("record.step_trials")});
    survey.spike_lists.push_back({track, member_dimensions(track, survey)});
  }
  for (const Track& track : largest_) {
    if (track.cadence == Cadence::spikes) continue;
    std::vector<std::string> names;
    if (track.cadence == Cadence::by_test_trial) {
      names = {"block", "test_trial"};
      add_dimension(survey, Dimension::counting(names[1], test_trials_));
    }
    if (track.cadence == Cadence::by_block) names = {"block"};
    if (track.cadence == Cadence::by_trial) {
      names = {"learning_trial"};
      add_dimension(survey, Dimension::counting(names[0], survey.learning_trials));
    }
    if (track.cadence == Cadence::by_step) {
      names = {"step_trial", "step"};
      const int every = settings_.count("record.step_every");
      settings_.require(every == 1 || settings_.table().find("record.traces") == nullptr ||
                            settings_.is_default("record.traces"),
                        {"record.step_every"},
                        "record.traces shares the steps, and keeps them all");
      add_dimension(survey,
                    {names[0], "1", "chosen trial", settings_.integers("record.step_trials")});
      add_dimension(survey, step_dimension(static_cast<std::size_t>(steps_), every));
    }
    std::ranges::copy(member_dimensions(track, survey), std::back_inserter(names));
    survey.tracks.push_back({track, names});
  }
}

}  // namespace spikevote
