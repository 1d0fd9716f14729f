#pragma once

#include "family/family.hpp"

namespace spikevote {

/// Gathers the tracks of a study's points, and the dimensions that they need.
class TrackSurveyor final : public Surveyor {
 public:
  explicit TrackSurveyor(const Values& settings) : settings_(settings) {}

  void add(const Point& point) override;
  /// It comes after the family's own surveyor, whose dimensions it shares.
  void finish(Survey& survey) override;

 private:
  void note_members(const Track& track);
  static std::vector<std::string> member_dimensions(const Track& track, Survey& survey);

  const Values& settings_;
  std::vector<Track> largest_;
  std::int64_t test_trials_ = 0;
  double steps_ = 1;
  double values_ = 0;
  double bytes_ = 0;
};

/// The steps that `by_step` keeps, counted from 0.
Dimension step_dimension(std::size_t rows, int every);

}  // namespace spikevote
