#include "run/start.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <Eigen/Core>
#include <algorithm>

#include "model/error.hpp"
#include "run/course.hpp"
#include "store/folder.hpp"
#include "store/identity.hpp"
#include "study/files.hpp"

namespace spikevote {
namespace {

std::pair<std::size_t, std::size_t> sizes_at(const Study& study, std::size_t point) {
  const Model model(study.stages(point).front().parameters, 0);
  return {model.action_cells, model.input_cells};
}

/// The point of `source` that has this point's names on the axes that `source` sweeps.
std::size_t matching_point(const Study& source, const Study& study, std::size_t point) {
  std::vector<std::size_t> positions;
  for (const Axis& axis : source.axes) {
    std::optional<Value> label;
    if (const Axis* own = study.find_axis(axis.name)) {
      label = own->conditions[study.indices(point)[own - study.axes.data()]].label;
    } else if (axis.conditions.size() == 1) {
      label = axis.conditions.front().label;
    } else if (model_keys().find(axis.name) != nullptr) {
      label = study.stages(point).front().parameters[axis.name];
    } else {
      throw InputError(
          fmt::format("they sweep \"{}\", so this study needs an axis of that name", axis.name));
    }
    const auto found = std::ranges::find(axis.conditions, *label, &Condition::label);
    if (found == axis.conditions.end()) {
      throw InputError(fmt::format("they have no point with {} = {}", axis.name, to_text(*label)));
    }
    positions.push_back(found - axis.conditions.begin());
  }
  return source.point_at(positions);
}

}  // namespace

Start::Start(Study& study, InitialWeights weights)
    : runs_(study.settings.runs()), weights_(std::move(weights)) {
  const std::string& folder = study.settings.text("start.results");
  std::string found;
  if (!weights_.values_mv.empty()) {
    if (!folder.empty())
      throw InputError("give either initial weights or \"start.results\", not both");
    found = check_weights(study);
  } else if (!folder.empty()) {
    try {
      found = open_source(study);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: \"start.results\": can't start from the results in {}: {}",
                                   study.origins["start.results"], folder, error.what()));
    }
  }
  if (!study.settings.is_default("start.digest") && study.settings.text("start.digest") != found) {
    throw InputError(
        study.origins["start.digest"] +
        ": \"start.digest\" shows that this study started from other weights than it is now given");
  }
  study.settings.set("start.digest", found);
}

std::string Start::check_weights(const Study& study) const {
  const auto& [action_cells, input_cells, values] = weights_;
  for (const auto& [sizes, model] : study.survey.shapes) {
    if (std::cmp_equal(model.action_cells, action_cells) &&
        std::cmp_equal(model.input_cells, input_cells))
      continue;
    throw InputError(fmt::format(
        "the initial weights are {} action cells by {} input cells, but a network is {} by {}",
        action_cells, input_cells, model.action_cells, model.input_cells));
  }
  const std::size_t matrices = values.size() / (action_cells * input_cells);
  if (matrices != 1 && matrices != runs_ && matrices != study.networks()) {
    throw InputError(
        "give one matrix of initial weights, or one for each run, or one for each network");
  }
  if (!Eigen::ArrayXf::Map(values.data(), std::ssize(values)).allFinite()) {
    throw InputError("the initial weights must be finite");
  }
  return digest({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

std::string Start::open_source(const Study& study) {
  const Folder folder(study.settings.text("start.results"));
  const Study source = folder.study();
  source_ = std::make_unique<Store>(folder.parts(), Store::Access::read);
  if (study.settings.runs() > source.settings.runs()) {
    throw InputError(fmt::format("they have only {} runs", source.settings.runs()));
  }
  const auto identities = point_identities(source);
  for (std::size_t point = 0; point < study.points(); ++point) {
    const std::size_t match = matching_point(source, study, point);
    if (sizes_at(source, match) != sizes_at(study, point)) {
      throw InputError(fmt::format("their network has other sizes, at {}", study.describe(point)));
    }
    source_points_.push_back(identities[match]);
    for (std::uint32_t run = 0; run < runs_; ++run) {
      const auto entry = source_->find({identities[match], run});
      if (!entry || entry->position != end_of(source))
        throw InputError("that study is not finished");
      if (!entry->has_weights) {
        throw InputError("its weights were not kept; run it with record.weights = \"final\"");
      }
    }
  }
  // Results are a function of these, so they name the weights too.
  return digest(fmt::format("{} {}", source.settings.blocks(), fmt::join(identities, " ")));
}

History Start::history(std::size_t point, std::uint32_t run) const {
  History start;
  if (source_) {
    auto end = source_->read({source_points_[point], run});
    if (!end) throw std::runtime_error("the results to start from changed during the run");
    start.state = std::move(end->state);
    start.test_trial = end->test_trial;
    start.learning_trial = end->learning_trial;
  } else if (has_weights()) {
    const auto rows = static_cast<Eigen::Index>(weights_.action_cells);
    const auto columns = static_cast<Eigen::Index>(weights_.input_cells);
    const std::size_t size = rows * columns;
    const float* given =
        &weights_.values_mv[(point * runs_ + run) * size % weights_.values_mv.size()];
    start.state.weights_mv.resize(size);
    Eigen::ArrayXXf::Map(start.state.weights_mv.data(), rows, columns) =
        Eigen::ArrayXXf::Map(given, columns, rows).transpose();
  }
  return start;
}

}  // namespace spikevote
