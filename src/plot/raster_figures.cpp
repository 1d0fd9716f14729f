// The spikes of `record.spikes`: a raster for each population, and their rates below.

#include <fmt/format.h>

#include <numeric>

#include "plot/aggregate.hpp"
#include "plot/figures.hpp"
#include "plot/layout.hpp"
#include "plot/track_reader.hpp"
#include "results/spikes.hpp"
#include "support/text.hpp"

namespace spikevote::plot {
namespace {

constexpr std::size_t most_populations = 8;

void add_population(const Study& study, const TrialSpikes& spikes, std::size_t list, Panel& raster,
                    Panel& rates) {
  const std::string name = study.survey.spike_lists[list].group();
  rates.x = raster.x = shown_time(study, spikes.time_ms(spikes.steps.value_or(0)));
  raster.y = counting_ruler(cell_label(name), static_cast<double>(spikes.cells.size));
  if (spikes.cells.names && spikes.cells.size <= 24) raster.y.names = *spikes.cells.names;

  const auto first = static_cast<int>(raster.x.low / spikes.dt_ms);
  const auto steps = static_cast<std::size_t>(std::max(
      std::min<double>(raster.x.high / spikes.dt_ms + 1, spikes.steps.value_or(0)) - first, 1.0));
  Raster dots(steps, spikes.cells.size, spikes.time_ms(first), spikes.dt_ms);
  std::vector<double> before(steps + 1);
  spikes.for_each([&](int step, int cell) {
    if (step < first || std::cmp_greater_equal(step - first, steps)) return;
    dots.add(step - first, cell, 1);
    ++before[step - first + 1];
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  dots.draw_in(raster, colour_digits(list));
  rates.show(
      {rates_from(before, spikes.time_ms(first), spikes.dt_ms, spikes.dt_ms * spikes.cells.size),
       "using 1:2 with lines " + colour(list), study.survey.spike_lists.size() > 1 ? name : ""});
}

Figure raster_figure(const Results& results, std::size_t first, std::size_t end) {
  const Study& study = results.study();
  const Slices slices(study, {}, 4);
  const int run = first_stepped_run(study);
  Figure figure{
      .name = first == 0 ? "raster" : fmt::format("raster-part{}", first / most_populations + 1),
      .caption = fmt::format(
          "The spikes in the first chosen trial of run {}, and each population's rate.{}", run,
          slices.note),
      .stack = end - first + 1};
  const auto size_of = [&](std::size_t list) {
    return static_cast<double>(study.survey.spike_lists[list].members[0].size);
  };
  double cells = 0;
  for (std::size_t list = first; list < end; ++list) cells += size_of(list);

  for (const Slice& slice : slices.all) {
    Panel rates{.y = {.label = "rate (Hz)", .low = 0, .margin = 0.03}};
    for (std::size_t list = first; list < end; ++list) {
      Panel& raster =
          figure.panels.emplace_back(Panel{.title = list == first ? slice.title : "",
                                           .height = std::max(0.8, 3 * size_of(list) / cells)});
      bool is_drawn = false;
      for_each_trial(results, list, study.point_at(slice.positions),
                     [&](const TrialSpikes& spikes) {
                       if (spikes.run == run && !std::exchange(is_drawn, true))
                         add_population(study, spikes, list, raster, rates);
                     });
    }
    figure.panels.push_back(std::move(rates));
  }
  return figure;
}

}  // namespace

std::vector<Figure> raster_figures(const Results& results) {
  std::vector<Figure> figures;
  const std::size_t lists = results.study().survey.spike_lists.size();
  for (std::size_t first = 0; first < lists; first += most_populations)
    figures.push_back(raster_figure(results, first, std::min(first + most_populations, lists)));
  return figures;
}

}  // namespace spikevote::plot
