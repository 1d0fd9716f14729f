#pragma once

#include <set>

#include "results/statistics.hpp"
#include "search/proposer.hpp"
#include "store/store.hpp"
#include "study/study.hpp"

namespace spikevote {

class Results;

/// A point's best candidate.
struct Winner {
  std::size_t point;   ///< Among all the candidates.
  search::Rank rank;   ///< On the fresh seed that chose it.
  double chosen_with;  ///< Its mean score there.
};

/// What a finished search has found.
struct Verdict {
  std::vector<Winner> winners;          ///< For each point of the sweep.
  std::shared_ptr<const Results> best;  ///< Those alone, on a second fresh seed.
  std::array<std::int64_t, 2> seeds;
};

/// What a store holds of a study, whole or in part. A value that is missing is NaN.
class Results {
 public:
  Results(Study study, std::shared_ptr<Store> store);

  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] std::size_t points() const { return identities_.size(); }
  [[nodiscard]] int runs() const { return runs_; }
  [[nodiscard]] int blocks() const { return tests_ - 1; }

  /// The measure's value in each run.
  [[nodiscard]] std::span<const double> values(std::string_view measure, std::size_t point,
                                               int block) const;
  [[nodiscard]] Statistics statistics(std::string_view measure, std::size_t point,
                                      int block) const {
    return Statistics(values(measure, point, block));
  }
  /// What ranks the point, in each run: its final score, or the area under its curve.
  [[nodiscard]] std::vector<double> scores(std::size_t point) const;
  [[nodiscard]] search::Rank rank(std::size_t point) const;

  /// The learning trials of this study before the block's test.
  [[nodiscard]] std::int64_t learning_trials(std::size_t point, int block) const {
    return learning_trials_[point * tests_ + block];
  }

  [[nodiscard]] Position position(std::size_t network) const { return positions_[network]; }
  [[nodiscard]] bool finished(std::size_t network) const;
  [[nodiscard]] std::size_t finished_networks() const;
  [[nodiscard]] bool failed(std::size_t network) const { return failures_.contains(network); }
  /// The networks that have failed, each with the first block that it has no measures for, and why.
  using Failures = std::map<std::size_t, std::pair<int, std::string>>;
  [[nodiscard]] const Failures& failures() const { return failures_; }
  /// The runs of a point that have failed by this block.
  [[nodiscard]] int failed_runs(std::size_t point, int block) const;
  [[nodiscard]] const std::set<std::string>& backends() const { return backends_; }
  [[nodiscard]] std::size_t damaged() const { return store_->damaged(); }

  [[nodiscard]] const std::shared_ptr<Store>& shared_store() const { return store_; }
  [[nodiscard]] Store& store() const { return *store_; }
  /// The runs that have any measure at this block.
  [[nodiscard]] int counted_runs(std::size_t point, int block) const;

  /// Whether a population's mean rate reaches its RateWatch's bound in any test.
  [[nodiscard]] bool saturated(std::size_t point) const { return saturated_.contains(point); }
  /// Whether a whole population averages under one spike a window in any test.
  [[nodiscard]] bool silent(std::size_t point) const { return silent_.contains(point); }
  /// Those points, each with the cells at fault.
  using Findings = std::map<std::size_t, std::string>;
  [[nodiscard]] const Findings& saturated() const { return saturated_; }
  [[nodiscard]] const Findings& silent() const { return silent_; }

  /// The warning of each SignOfLife that was looked for, and that no network showed.
  [[nodiscard]] std::vector<std::string> missing_signs_of_life() const;

  /// Read from the store, with its records.
  [[nodiscard]] std::optional<History> history(std::size_t point, int run) const;
  /// Null if the network has none, or had overflowed by then.
  [[nodiscard]] std::optional<Array> record(const std::string& name, std::size_t point, int run,
                                            int block) const;
  /// The mean of a record over the runs that have it.
  [[nodiscard]] std::optional<Array> mean_record(const std::string& name, std::size_t point,
                                                 int block) const;
  /// The same for blocks `first` to `last`, reading each history once.
  [[nodiscard]] std::vector<std::optional<Array>> mean_records(const std::string& name,
                                                               std::size_t point, int first,
                                                               int last) const;

  /// The stored rows of a track. `chosen` is one of Recording::series_of().
  struct Series {
    [[nodiscard]] std::size_t rows() const { return shape.front(); }
    [[nodiscard]] std::size_t width() const;

    std::vector<std::size_t> shape;
    /// Calls its argument with one or more whole rows at a time, in order.
    std::function<void(const std::function<void(std::span<const float>)>&)> read;
  };
  /// Null if the network has none. It lasts as long as the history does.
  [[nodiscard]] std::optional<Series> series(const Track& track, std::size_t point, int run,
                                             const Point& plan, const History& history,
                                             std::size_t chosen = 0) const;

  std::optional<Verdict> verdict;

 private:
  [[nodiscard]] std::size_t offset(std::size_t measure, std::size_t point, int block) const;
  [[nodiscard]] NetworkId id_of(std::size_t point, int run) const {
    return {identities_[point], static_cast<std::uint32_t>(run)};
  }
  void load(std::size_t point);
  void look_for_life(const Point& plan, const History& history);
  void fit_dimensions(const Point& plan, std::size_t point, int run, const History& history);
  void take_measures(const Point& plan, std::size_t point, int run, const History& history);

  Study study_;
  std::shared_ptr<Store> store_;
  std::vector<std::string> identities_;
  int runs_;
  int tests_;
  std::vector<double> values_;  ///< [measure][point][block][run]
  std::vector<std::int64_t> learning_trials_;
  std::vector<Position> positions_;
  Failures failures_;
  std::set<std::string> backends_;
  std::map<std::string, std::size_t> extents_;  ///< Of dimensions that only the run decides.
  Findings saturated_;
  Findings silent_;
  std::map<std::string, std::string>
      signs_;  ///< The warning of each, which is empty once it is seen.
};

/// The block at which a record is last kept. 0 if the study doesn't have it.
int last_block(const Study& study, std::string_view record);

}  // namespace spikevote
