#pragma once

// The spikes that `record.spikes` has listed, on their way to results.nc, spikes.csv and figures.

#include <cmath>
#include <filesystem>
#include <functional>

#include "results/results.hpp"
#include "store/dataset.hpp"

namespace spikevote {

/// One population's spikes in one chosen trial of one network.
struct TrialSpikes {
  /// A spike's time is the start of its step. It is rounded, so that 0.3 is 0.3.
  [[nodiscard]] double time_ms(double step) const { return std::round(step * dt_ms * 1e9) / 1e9; }
  [[nodiscard]] std::size_t count() const { return series ? series->rows() : 0; }
  /// Calls action(step, cell) for each, in order.
  void for_each(const std::function<void(int, int)>& action) const;

  int run;
  std::int64_t trial;
  double dt_ms;
  const Recordable::Members& cells;
  std::optional<int> steps;  ///< Null if this run's spikes weren't kept.
  std::optional<Results::Series> series;
};

/// For each run of a point and each chosen trial. `list` is a place in Survey::spike_lists.
void for_each_trial(const Results& results, std::size_t list, std::size_t point,
                    const std::function<void(const TrialSpikes&)>& action);

/// The variables of results.nc that hold the lists. All networks' spikes lie end to end.
class SpikeVariables {
 public:
  /// after_axes(names) gives the dimensions of a variable that has the axes and then those.
  SpikeVariables(
      const Results& results, Schema& schema,
      const std::function<std::vector<std::size_t>(const std::vector<std::string>&)>& after_axes);

  void write(DatasetSink& sink) const;

 private:
  void write_list(std::size_t list, DatasetSink& sink) const;

  const Results& results_;
  std::size_t first_variable_;
};

void write_spikes_csv(const Results& results, const std::filesystem::path& folder);

/// Each population's cells, spikes and mean rate, as rows of text under a header.
std::vector<std::vector<std::string>> rate_table(const Results& results);

}  // namespace spikevote
