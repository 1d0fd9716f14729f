#include "study/expectations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "language/syntax/source.hpp"
#include "support/error.hpp"

namespace spikevote {
namespace {

/// Notes the axis and the position that a text names. Returns false if there are none.
bool find_condition(const Study& study, std::string_view text,
                    std::map<std::size_t, std::size_t>& wanted) {
  int matches = 0;
  for (std::size_t axis = 0; axis < study.axes.size(); ++axis) {
    const auto position = study.axes[axis].find(text);
    if (!position) continue;
    if (++matches > 1)
      throw InputError(fmt::format(R"(two axes have "{}", so write it as axis=value)", text));
    if (!wanted.emplace(axis, *position).second)
      throw InputError(fmt::format(R"("at" names two values of "{}")", study.axes[axis].name));
  }
  return matches > 0;
}

std::map<std::size_t, std::size_t> conditions_of(const Study& study,
                                                 const Expectation& expectation) {
  std::map<std::size_t, std::size_t> wanted;
  for (std::string_view text : expectation.at) {
    // A name can have commas, so the longest beginning that is a condition is taken first.
    for (std::size_t end = text.size(); !text.empty();) {
      if (find_condition(study, text.substr(0, end), wanted)) {
        text.remove_prefix(std::min(end + 1, text.size()));
        end = text.size();
        continue;
      }
      end = text.substr(0, end).rfind(',');
      if (end == std::string_view::npos)
        throw InputError(fmt::format(R"(the sweep has no condition "{}")", bare(text)));
    }
  }
  return wanted;
}

}  // namespace

std::vector<std::size_t> points_of(const Study& study, const Expectation& expectation) {
  try {
    std::vector<std::string> names;
    for (const Measure& measure : study.survey.measures) names.push_back(measure.name);
    if (std::ranges::count(names, expectation.measure) == 0)
      throw InputError(fmt::format(R"(there is no measure "{}"{})", expectation.measure,
                                   language::suggestion(expectation.measure, names)));
    if (expectation.block > study.settings.blocks())
      throw InputError(fmt::format("the last block is {}", study.settings.blocks()));
    const auto wanted = conditions_of(study, expectation);
    std::vector<std::size_t> points;
    for (std::size_t point = 0; point < study.points(); ++point) {
      const auto positions = study.indices(point);
      if (std::ranges::all_of(wanted, [&](auto own) { return positions[own.first] == own.second; }))
        points.push_back(point);
    }
    return points;
  } catch (const InputError& error) {
    throw LocatedError(expectation.origin, error.what());
  }
}

std::string bounds_text(const Expectation& expectation) {
  std::vector<std::string> parts;
  for (const auto& [word, value] : expectation.bounds)
    parts.push_back(fmt::format("{} {}", word, value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

bool is_met(const Expectation& expectation, double value) {
  const auto& bounds = expectation.bounds;
  return (!bounds.contains("above") || value > bounds.at("above")) &&
         (!bounds.contains("below") || value < bounds.at("below")) &&
         (!bounds.contains("near") || std::abs(value - bounds.at("near")) <= bounds.at("within"));
}

}  // namespace spikevote
