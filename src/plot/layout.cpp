#include "plot/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "results/dataset.hpp"
#include "support/text.hpp"

namespace spikevote::plot {

std::string value_text(const Axis& axis, std::size_t position) {
  const Value& label = axis.conditions[position].label;
  const auto* number = std::get_if<double>(&label);
  return number != nullptr ? fmt::format("{:.4g}", *number) : to_text(label);
}

namespace {

/// Such as "bump" or "time step (ms) = 0.5".
std::string title_at(const Study& study, const Axis& axis, std::size_t position) {
  return (axis.named ? "" : label_of(study, axis) + " = ") + value_text(axis, position);
}

}  // namespace

Roles::Roles(const Study& study) {
  const auto named_by = [&](const char* key) -> AxisIndex {
    const Axis* axis = study.find_axis(study.settings.text(key));
    return axis != nullptr ? AxisIndex(axis - study.axes.data()) : std::nullopt;
  };
  const auto longest_free = [&](bool numeric) {
    AxisIndex best;
    std::size_t longest = 1;
    for (std::size_t a = 0; a < study.axes.size(); ++a) {
      const Axis& axis = study.axes[a];
      if (a == x || a == y || axis.numeric() != numeric || axis.conditions.size() <= longest)
        continue;
      best = a;
      longest = axis.conditions.size();
    }
    return best;
  };
  x = named_by("plot.x");
  y = named_by("plot.y");
  if (!x) x = longest_free(true);
  if (!x) x = longest_free(false);
  if (!y) y = longest_free(true);
  series = longest_free(false);
}

std::vector<std::size_t> spread(const Axis& axis, std::size_t most) {
  const std::size_t size = axis.conditions.size();
  std::vector<std::size_t> positions(std::min(size, most));
  for (std::size_t k = 1; k < positions.size(); ++k)
    positions[k] = k * (size - 1) / (positions.size() - 1);
  return positions;
}

Slice Slice::at(AxisIndex axis, std::size_t position) const {
  Slice moved = *this;
  if (axis) moved.positions[*axis] = position;
  return moved;
}

Slices::Slices(const Study& study, const std::vector<AxisIndex>& used, std::size_t most)
    : all{{std::vector<std::size_t>(study.axes.size()), ""}} {
  std::vector<std::size_t> counts;
  for (std::size_t a = 0; a < study.axes.size(); ++a) {
    counts.push_back(
        std::ranges::find(used, AxisIndex(a)) != used.end() ? 1 : study.axes[a].conditions.size());
  }
  const auto product = [&] {
    return std::reduce(counts.begin(), counts.end(), std::size_t{1}, std::multiplies());
  };
  const std::size_t wanted = product();
  while (product() > most) --*std::ranges::max_element(counts);
  if (product() < wanted) note = fmt::format(" Showing {} of {} combinations.", product(), wanted);

  for (std::size_t a = 0; a < study.axes.size(); ++a) {
    if (std::ranges::find(used, AxisIndex(a)) != used.end()) continue;
    for (const Slice& slice : std::exchange(all, {})) {
      for (const std::size_t position : spread(study.axes[a], counts[a])) {
        all.push_back(slice.at(a, position));
        all.back().title +=
            (slice.title.empty() ? "" : ", ") + title_at(study, study.axes[a], position);
      }
    }
  }
}

std::string title_with_failures(const Results& results, const Slice& slice,
                                const std::vector<AxisIndex>& used) {
  const Study& study = results.study();
  const auto failed = std::ranges::count_if(results.failures(), [&](const auto& failure) {
    std::vector<std::size_t> positions = study.indices(failure.first / results.runs());
    for (const AxisIndex axis : used) {
      if (axis) positions[*axis] = slice.positions[*axis];
    }
    return positions == slice.positions;
  });
  if (failed == 0) return slice.title;
  return fmt::format("{}{}{} failed", slice.title, slice.title.empty() ? "" : "; ",
                     counted(failed, "network"));
}

std::string label_of(const Study& study, const Axis& axis) {
  if (const auto labels = study.settings.entries("plot.labels"); labels.contains(axis.name))
    return labels.at(axis.name);
  if (axis.named || axis.name == "seed") return label_from(axis.name, "");
  const auto [phase, key] = split_phase(axis.name);
  return with_unit(label_from(std::string(key), meaning_of(study, axis)) +
                       (phase == 0 ? "" : fmt::format(" in phase {}", phase)),
                   unit_of(study, axis));
}

Series series_at(const Study& study, const Slice& slice, AxisIndex axis, std::size_t position) {
  constexpr std::array symbols{7, 5, 9, 13, 11, 6, 4, 8};
  if (!axis) return {slice, "", ink, symbols[0]};
  const Axis& own = study.axes[*axis];
  std::size_t index = position;
  for (std::size_t a = 0; a < *axis; ++a)
    index += study.axes[a].numeric() ? 0 : study.axes[a].conditions.size();
  Series series{slice.at(axis, position), value_text(own, position), colour(index),
                symbols.at((index + index / 8) % 8)};
  if (!own.numeric()) return series;
  const Scale scale(study, own);
  series.colour = shade(std::ranges::find(scale.order(), position) - scale.order().begin(),
                        own.conditions.size());
  return series;
}

std::vector<Series> series_along(const Study& study, const Slice& slice, AxisIndex axis) {
  if (!axis) return {series_at(study, slice, axis, 0)};
  std::vector<Series> all;
  for (const std::size_t position : spread(study.axes[*axis], study.axes[*axis].numeric() ? 6 : 8))
    all.push_back(series_at(study, slice, axis, position));
  return all;
}

std::string legend_title(const Study& study, AxisIndex axis) {
  return axis && !study.axes[*axis].named ? label_of(study, study.axes[*axis]) : "";
}

Scale::Scale(const Study& study, const Axis& axis)
    : study_(study), axis_(axis), order_(axis.conditions.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::size_t position) { return value(position); });
  // A list that spans much, with most of its values at the low end, is a log range written out.
  const double last = at(order_.size() - 1);
  const bool looks_logarithmic =
      axis.range.empty() && last >= 8 * at(0) && at((order_.size() - 1) / 2) <= last / 4;
  const std::string chosen = study.settings.entries("plot.scales")[axis.name];
  logarithmic_ = numeric() && at(0) > 0 &&
                 (chosen.empty() ? axis.logarithmic || looks_logarithmic : chosen == "log");
}

double Scale::value(std::size_t position) const {
  const Value& label = axis_.conditions[position].label;
  if (const auto* number = std::get_if<double>(&label)) return *number;
  const auto* whole = std::get_if<std::int64_t>(&label);
  return whole != nullptr ? static_cast<double>(*whole) : static_cast<double>(position);
}

double Scale::at(std::size_t rank) const { return value(order_[rank]); }

double Scale::edge(std::size_t rank) const {
  if (order_.size() == 1)
    return at(0) + (rank == 0 ? -0.5 : 0.5) * (at(0) == 0 ? 1 : std::abs(at(0)));
  const std::size_t upper = std::clamp<std::size_t>(rank, 1, order_.size() - 1);
  const double share = 0.5 + static_cast<double>(rank) - static_cast<double>(upper);
  return logarithmic_ ? at(upper - 1) * std::pow(at(upper) / at(upper - 1), share)
                      : std::lerp(at(upper - 1), at(upper), share);
}

Ruler Scale::ruler() const {
  Ruler own{.name = axis_.name,
            .label = label_of(study_, axis_),
            .logarithmic = logarithmic_,
            .whole = std::holds_alternative<std::int64_t>(axis_.conditions.front().label)};
  for (std::size_t rank = 0; rank <= order_.size(); ++rank) own.add(edge(rank));
  for (std::size_t k = 0; k < order_.size() && !numeric(); ++k)
    own.names.push_back(value_text(axis_, k));
  return own;
}

}  // namespace spikevote::plot
