#include "run/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include "language/engine.hpp"
#include "language/integration.hpp"
#include "language/ir/print.hpp"
#include "language/lower/lower.hpp"
#include "study/model.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

const language::ModelEngine& model_engine(const Hardware& hardware) {
  return dynamic_cast<const language::ModelEngine&>(*hardware.engines().front());
}

}  // namespace

std::string describe_model(const Study& study, const Hardware& hardware) {
  using language::Group;
  const auto any_point = study.point(0);
  const language::ModelPoint& point = language::as_model(*any_point);
  const language::ModelEngine& engine = model_engine(hardware);
  std::string text =
      fmt::format("model:    {}, in steps of {} ms\n", study.model, point.settings.front().dt_ms());
  for (int k = 0; k < std::ssize(point.members); ++k) {
    const Group& group = point.program->groups[k];
    if (group.kind == Group::Kind::shared) continue;
    const bool synapses = group.kind == Group::Kind::synapses;
    text += fmt::format(
        "  {}: {}{}{}\n", group.name, point.qualifier(k),
        counted(static_cast<std::size_t>(point.members[k]), synapses ? "synapse" : "cell"),
        synapses ? ". " + engine.describe_synapses(point, k) : "");
  }
  const auto systems = language::describe_systems(*point.program, point.settings.front());
  if (!systems.empty()) text += fmt::format("numerics:\n  {}\n", fmt::join(systems, "\n  "));
  text += "measures:";
  for (const Measure& measure : study.survey.measures) text += " " + measure.name;
  return text +
         fmt::format(
             "\nmemory:   {} a network, of which {} is its state\nruns on:  {}\nteam:     {}\n",
             bytes_text(static_cast<double>(engine.footprint(point).network)),
             bytes_text(point.state_bytes), hardware.description(), engine.describe_team(point));
}

std::string model_after(const Study& study, const Hardware& hardware, const std::string& pass) {
  const auto any_point = study.point(0);
  const language::ModelPoint& point = language::as_model(*any_point);
  std::vector<std::string> names = language::lowering_names();
  if (std::ranges::count(names, pass) > 0)
    return to_text(language::read_model(
        model_of(study).text(), model_of(study).choices(point.phases.front().parameters), pass));
  std::ranges::move(model_engine(hardware).passes(), std::back_inserter(names));
  if (std::ranges::count(names, pass) > 0) return model_engine(hardware).plan_after(point, pass);
  throw InputError(
      fmt::format("there is no pass \"{}\"; the choices are {}", pass, fmt::join(names, ", ")));
}

std::string model_source(const Study& study, const Hardware& hardware) {
  std::string code = model_engine(hardware).source(language::as_model(*study.point(0)));
  if (code.empty()) throw InputError("the interpreter compiles nothing. Choose another --backend");
  return code;
}

}  // namespace spikevote
