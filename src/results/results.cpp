#include "results/results.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>

#include "family/track_survey.hpp"
#include "results/analysis.hpp"
#include "results/ranking.hpp"
#include "store/identity.hpp"
#include "store/pages.hpp"
#include "support/error.hpp"

namespace spikevote {

Results::Results(Study study, std::shared_ptr<Store> store)
    : study_(std::move(study)),
      store_(std::move(store)),
      identities_(point_identities(study_)),
      runs_(study_.settings.runs()),
      tests_(study_.settings.blocks() + 1),
      values_(offset(study_.survey.measures.size(), 0, 0), std::nan("")),
      positions_(study_.networks()) {
  for (std::size_t point = 0; point < points(); ++point) load(point);
  for (Dimension& dimension : study_.survey.dimensions) {
    if (!extents_.contains(dimension.name)) continue;
    const std::size_t size = std::max<std::size_t>(extents_[dimension.name], 1);
    dimension = dimension.name == "step"
                    ? step_dimension(size, study_.settings.count("record.step_every"))
                    : Dimension::counting(dimension.name, size);
  }
}

std::size_t Results::offset(std::size_t measure, std::size_t point, int block) const {
  return ((measure * points() + point) * tests_ + block) * runs_;
}

void Results::load(std::size_t point) {
  const auto plan = study_.point(point);
  std::vector<std::vector<double>> rates_hz(plan->watches.size() * tests_);
  for (int run = 0; run < runs_; ++run) {
    if (study_.is_refused(point)) {
      positions_[point * runs_ + run] = study_.end();
      failures_[point * runs_ + run] = {0, study_.candidates[point].refusal};
      continue;
    }
    auto stored = history(point, run);
    if (!stored || !has_tracks(*store_, id_of(point, run), *plan, *stored)) continue;
    fit_dimensions(*plan, point, run, *stored);
    positions_[point * runs_ + run] = stored->position;
    backends_.insert(stored->backend);
    if (stored->has_failed())
      failures_[point * runs_ + run] = {stored->failed_block, stored->failure};
    take_measures(*plan, point, run, *stored);
    look_for_life(*plan, *stored);
    for (std::size_t k = 0; k < plan->watches.size(); ++k) {
      const std::vector<double>& own = stored->measures[plan->watches[k].measure];
      for (std::size_t block = 0; block < own.size(); ++block)
        rates_hz.at(k * tests_ + block).push_back(own[block]);
    }
  }
  for (std::size_t k = 0; k < rates_hz.size(); ++k) {
    const RateWatch& watch = plan->watches[k / tests_];
    const double rate_hz = Statistics(rates_hz[k]).mean;
    if (rate_hz >= watch.saturation_hz) saturated_.emplace(point, watch.cells);
    if (rate_hz < watch.silence_hz) silent_.emplace(point, watch.cells);
  }
  std::int64_t trials = 0;
  for (int block = 0; block < tests_; ++block) {
    learning_trials_.push_back(trials);
    trials += plan->outline_at(block).learning_trials;
  }
}

void Results::look_for_life(const Point& plan, const History& history) {
  for (const SignOfLife& sign : plan.signs_of_life) {
    for (const std::string& measure : sign.measures) {
      const auto found = history.measures.find(measure);
      if (found == history.measures.end()) continue;
      if (std::ranges::any_of(found->second, [](double value) { return value > 0; })) {
        signs_[sign.measures.front()].clear();
      } else if (std::ranges::count(found->second, 0) > 0) {
        signs_.try_emplace(sign.measures.front(), sign.warning);
      }
    }
  }
}

std::vector<std::string> Results::missing_signs_of_life() const {
  std::vector<std::string> all;
  for (const auto& [measure, warning] : signs_) {
    if (!warning.empty()) all.push_back(warning);
  }
  return all;
}

void Results::fit_dimensions(const Point& plan, std::size_t point, int run,
                             const History& history) {
  const auto raise = [&](const std::string& name, std::size_t size) {
    extents_[name] = std::max(extents_[name], size);
  };
  for (const StoredTrack& track : study_.survey.tracks) {
    const bool by_step = track.cadence == Cadence::by_step;
    for (std::size_t k = 0; k < plan.recording.series_of(track); ++k) {
      const auto stored = series(track, point, run, plan, history, k);
      if (stored && by_step) raise("step", stored->rows());
      if (stored && track.is_list()) raise(track.dimensions.back(), stored->width());
    }
  }
}

std::size_t Results::Series::width() const {
  return std::reduce(shape.begin() + 1, shape.end(), std::size_t{1}, std::multiplies());
}

std::optional<Results::Series> Results::series(const Track& track, std::size_t point, int run,
                                               const Point& plan, const History& history,
                                               std::size_t chosen) const {
  const Recording& recording = plan.recording;
  const bool is_of_a_trial = track.cadence == Cadence::by_step || track.cadence == Cadence::spikes;
  const auto found = history.records.find(recording.stored_series(
      history, track,
      is_of_a_trial ? recording.trials.at(chosen) : static_cast<std::int64_t>(chosen)));
  if (found == history.records.end()) return std::nullopt;
  return Series{found->second.at(0).shape, [this, found, id = id_of(point, run)](const auto& take) {
                  read_series(*store_, id, found->first, found->second.at(0), take);
                }};
}

void Results::take_measures(const Point& plan, std::size_t point, int run, const History& history) {
  const auto& measures = study_.survey.measures;
  for (std::size_t measure = 0; measure < measures.size(); ++measure) {
    const auto found = history.measures.find(measures[measure].name);
    if (found == history.measures.end()) continue;
    auto value = found->second.begin();
    for (int block = 0; block < tests_ && value != found->second.end(); ++block) {
      if (std::ranges::count(plan.outline_at(block).measures, found->first) > 0)
        values_[offset(measure, point, block) + run] = *value++;
    }
  }
}

std::vector<double> Results::scores(std::size_t point) const {
  std::vector<double> all;
  for (int run = 0; run < runs_; ++run) {
    const RunSummary summary(*this, point, run);
    all.push_back(study_.survey.scores_by_area ? summary.area : summary.final_score);
  }
  return all;
}

search::Rank Results::rank(std::size_t point) const {
  const Statistics own(scores(point));
  return {runs_ - own.count, own.count == 0 ? 0 : -merit(study_, own.mean)};
}

int Results::failed_runs(std::size_t point, int block) const {
  return static_cast<int>(std::count_if(
      failures_.lower_bound(point * runs_), failures_.lower_bound((point + 1) * runs_),
      [&](const auto& entry) { return entry.second.first <= block; }));
}

int Results::counted_runs(std::size_t point, int block) const {
  int count = 0;
  for (int run = 0; run < runs_; ++run) {
    bool any = false;
    for (std::size_t measure = 0; measure < study_.survey.measures.size() && !any; ++measure)
      any = !std::isnan(values_[offset(measure, point, block) + run]);
    count += any ? 1 : 0;
  }
  return count;
}

std::span<const double> Results::values(std::string_view measure, std::size_t point,
                                        int block) const {
  const auto& measures = study_.survey.measures;
  const auto found = std::ranges::find(measures, measure, &Measure::name);
  if (found == measures.end())
    throw InputError("this study has no measure \"" + std::string(measure) + "\"");
  return std::span(values_).subspan(offset(found - measures.begin(), point, block), runs_);
}

bool Results::finished(std::size_t network) const { return positions_[network] == study_.end(); }

std::size_t Results::finished_networks() const {
  return std::ranges::count(positions_, study_.end());
}

std::optional<History> Results::history(std::size_t point, int run) const {
  return store_->read(id_of(point, run));
}

std::optional<Array> Results::record(const std::string& name, std::size_t point, int run,
                                     int block) const {
  const auto stored = history(point, run);
  return stored ? study_.point(point)->record(*stored, run, name, block) : std::nullopt;
}

std::optional<Array> Results::mean_record(const std::string& name, std::size_t point,
                                          int block) const {
  return std::move(mean_records(name, point, block, block).front());
}

std::vector<std::optional<Array>> Results::mean_records(const std::string& name, std::size_t point,
                                                        int first, int last) const {
  std::vector<std::optional<Array>> means(last + 1 - first);
  std::vector<Eigen::ArrayXd> sums(means.size());
  std::vector<double> counts(means.size());
  const auto plan = study_.point(point);
  for (int run = 0; run < runs_; ++run) {
    const auto stored = history(point, run);
    for (int k = 0; stored && k < std::ssize(means); ++k) {
      auto array = plan->record(*stored, run, name, first + k);
      if (!array) continue;
      if (counts[k]++ == 0) sums[k].setZero(std::ssize(array->values));
      sums[k] += Eigen::ArrayXf::Map(array->values.data(), sums[k].size()).cast<double>();
      means[k] = std::move(array);
    }
  }
  for (std::size_t k = 0; k < means.size(); ++k) {
    if (auto& mean = means[k])
      Eigen::ArrayXf::Map(mean->values.data(), sums[k].size()) =
          (sums[k] / counts[k]).cast<float>();
  }
  return means;
}

int last_block(const Study& study, std::string_view record) {
  const auto found = std::ranges::find(study.survey.records, record, &Record::name);
  const bool later = found != study.survey.records.end() && found->when != When::first;
  return later ? study.settings.blocks() : 0;
}

}  // namespace spikevote
