#include "plot/quantity.hpp"

#include <cmath>

#include "plot/figure.hpp"
#include "results/analysis.hpp"

namespace spikevote::plot {
namespace {

Band around(double middle, double reach) {
  const double known = std::isnan(reach) ? 0 : reach;
  return {middle, middle - known, middle + known};
}

}  // namespace

Quantity quantity_of(const Results& results, const Measure& measure, bool interval) {
  std::string band = results.study().settings.text("plot.band");
  if (band == "auto") band = interval ? "95%" : "sd";
  const std::map<std::string, std::string> meanings{
      {"sd", "the mean ± SD over runs"},
      {"sem", "the mean ± SEM over runs"},
      {"95%", "the mean over runs, with its 95% interval"},
      {"none", "the mean over runs"}};
  return {measure.name, with_unit(measure.meaning, measure.unit), meanings.at(band),
          [&results, name = measure.name, band](std::size_t point, int block) {
            const Statistics over_runs = results.statistics(name, point, block);
            if (band == "95%") return around(over_runs.mean, over_runs.margin());
            if (band == "sem")
              return around(over_runs.mean, over_runs.sd / std::sqrt(over_runs.count));
            return around(over_runs.mean, band == "sd" ? over_runs.sd : 0);
          },
          [&results, name = measure.name](std::size_t point) {
            return results.study().point(point)->outlines.back().fact("chance " + name);
          }};
}

Quantity latency_of(const Results& results, const Measure& measure) {
  const bool episodes =
      std::ranges::any_of(results.study().survey.records, [](const Record& record) {
        return record.name == "trial_latency" && record.when == When::every;
      });
  Quantity quantity = quantity_of(results, measure, false);
  if (!results.study().settings.is_default("plot.band")) return quantity;
  quantity.meaning = episodes ? "the median and quartiles over test episodes"
                              : "the median and quartiles of the runs' means";
  quantity.band = [&results, episodes](std::size_t point, int block) {
    const auto means = results.values("latency", point, block);
    std::vector<double> values(means.begin(), episodes ? means.begin() : means.end());
    for (int run = 0; episodes && run < results.runs(); ++run) {
      const auto found = results.record("trial_latency", point, run, block);
      if (found) values.insert(values.end(), found->values.begin(), found->values.end());
    }
    return Band{quantile(values, 0.5), quantile(values, 0.25), quantile(values, 0.75)};
  };
  return quantity;
}

Quantity difference_of(const Results& results, const Measure& measure) {
  return {measure.name,
          with_unit("change in " + measure.meaning, measure.unit),
          "the mean paired difference from " + results.study().settings.text("plot.compare_to") +
              ", with its 95% interval",
          [&results, name = measure.name](std::size_t point, int block) {
            const auto baseline = baseline_of(results.study(), point);
            if (!baseline) return Band();
            const Statistics paired =
                paired_test(results, name, point, *baseline, block).difference;
            return around(paired.mean, paired.margin());
          },
          [](std::size_t /*point*/) { return 0.0; },
          "no change",
          false};
}

}  // namespace spikevote::plot
