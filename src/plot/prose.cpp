#include "plot/prose.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "plot/layout.hpp"
#include "results/dataset.hpp"
#include "results/ranking.hpp"
#include "support/text.hpp"

namespace spikevote::plot {
namespace {

std::string value_with_unit(const Value& value, const std::string& unit) {
  return to_text(value) + (unit.empty() || unit == "1" ? "" : " " + unit);
}

std::string setting_text(const Study& study, const std::string& name, const Value& value) {
  return name + " = " + value_with_unit(value, study.keys().known(split_phase(name).second).unit);
}

std::string point_text(const Study& study, std::size_t point) {
  std::vector<std::string> parts;
  for (std::size_t a = 0; const std::size_t position : study.indices(point)) {
    const Axis& axis = study.axes[a++];
    parts.push_back(axis.name + " = " + value_text(axis, position));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string circuit_text(const Circuit& circuit) {
  std::vector<std::string> cells;
  for (const auto& [name, count] : circuit.populations)
    cells.push_back(counted(static_cast<std::size_t>(count), name + " cell"));
  std::vector<std::string> synapses;
  for (const Circuit::Synapses& own : circuit.synapses) {
    synapses.push_back(fmt::format(
        "{}{} from {} to {}", own.qualifier,
        counted(std::llround(own.count), own.plastic ? "plastic synapse" : "fixed synapse"),
        circuit.populations[own.from].name, circuit.populations[own.to].name));
  }
  if (cells.empty()) return "";
  return "A network had " + listed(cells) + (synapses.empty() ? "" : ", with " + listed(synapses)) +
         ". ";
}

std::string axis_text(const Study& study, const Axis& axis) {
  std::vector<std::string> values;
  for (const Condition& condition : axis.conditions) {
    std::vector<std::string> changes;
    for (const Assignment& change : condition.assignments)
      changes.push_back(setting_text(study, change.key, change.value));
    values.push_back(to_text(condition.label) +
                     (axis.named && !changes.empty() ? " [" + listed(changes) + "]" : ""));
  }
  if (values.size() > 8) {
    return fmt::format("the {} over {} values from {} to {}", label_of(study, axis), values.size(),
                       values.front(), values.back());
  }
  return fmt::format("the {} over {}", label_of(study, axis), listed(values));
}

std::string protocol_text(const Study& study, const PhaseOutline& first) {
  if (is_plain_simulation(study)) {
    const bool is_tested = first.test_trials > 0;
    const std::int64_t before =
        std::int64_t{study.settings.blocks() - (is_tested ? 0 : 1)} * first.learning_trials;
    return fmt::format("Measures are means over {} without learning{}. ",
                       counted(is_tested ? first.test_trials : first.learning_trials, "trial"),
                       before > 0 ? ", which followed " + counted(before, "earlier trial") : "");
  }
  std::string text =
      fmt::format("Each network learned for {} of {}. ", counted(study.settings.blocks(), "block"),
                  counted(first.learning_trials, "trial"));
  text += first.test_trials == 0 ? "Measures are means over each block's learning trials. "
                                 : fmt::format(
                                       "Measures are means over tests of {} without learning, at "
                                       "the start and after each block. ",
                                       counted(first.test_trials, "trial"));
  std::vector<std::string> changes;
  for (const Assignment& change : study.phase_changes)
    changes.push_back(setting_text(study, change.key, change.value));
  if (study.phase_blocks.size() < 2) return text;
  return text + fmt::format("The blocks formed phases of {}{}. ",
                            fmt::join(study.phase_blocks, " + "),
                            changes.empty() ? "" : ", with " + listed(changes));
}

/// Sentences about the final score.
class Findings {
 public:
  explicit Findings(const Results& results)
      : results_(results),
        study_(results.study()),
        score_(*std::ranges::find(study_.survey.measures, study_.survey.score, &Measure::name)),
        unit_(score_.unit == "1" ? "" : " " + score_.unit) {}

  [[nodiscard]] Statistics last(std::size_t point) const {
    return results_.statistics(score_.name, point, results_.blocks());
  }

  /// Such as "reward is 0.9 after 512 learning trials, from 0.1 at the start".
  [[nodiscard]] std::string outcome(std::size_t point) const {
    if (is_plain_simulation(study_)) return fmt::format("{} is {}", score_.meaning, value(point));
    const double start = results_.statistics(score_.name, point, 0).mean;
    return fmt::format(
        "{} is {} after {}{}", score_.meaning, value(point),
        counted(results_.learning_trials(point, results_.blocks()), "learning trial"),
        std::isnan(start) ? "" : fmt::format(", from {:.3g}{} at the start", start, unit_));
  }

  [[nodiscard]] std::string range(const std::vector<std::size_t>& points) const {
    const auto [least, greatest] =
        std::ranges::minmax(points, {}, [&](std::size_t point) { return last(point).mean; });
    return fmt::format("The final {} ranges from {} to {}.", score_.meaning, with_point(least),
                       with_point(greatest));
  }

  [[nodiscard]] std::string best(const Contest& contest) const {
    const std::size_t winner = contest.points.front();
    std::string text = fmt::format("{} best {}, with {}.",
                                   contest.name.empty() ? "The" : "At " + contest.name + ", the",
                                   outcome(winner), point_text(study_, winner));
    const auto axis = axis_of_conditions(study_);
    if (!axis || study_.axes[*axis].conditions.size() > 8) return text;
    std::vector<std::string> others;
    for (const std::size_t point : best_of_each(study_, contest, *axis)) {
      if (point != winner) others.push_back(with_point(point));
    }
    return others.empty() ? text
                          : text + fmt::format(" At best, the other conditions reach {}.",
                                               fmt::join(others, "; "));
  }

 private:
  [[nodiscard]] std::string value(std::size_t point) const {
    const Statistics own = last(point);
    if (own.count == 0) return "no score";
    return fmt::format("{:.3g}{}{}{}", own.mean,
                       own.count > 1 ? fmt::format(" ± {:.2g}", own.sd) : "", unit_,
                       own.count < results_.runs()
                           ? fmt::format(" (in the {} with a score)", counted(own.count, "run"))
                           : "");
  }
  [[nodiscard]] std::string with_point(std::size_t point) const {
    return value(point) + " with " + point_text(study_, point);
  }

  const Results& results_;
  const Study& study_;
  const Measure& score_;
  std::string unit_;
};

std::string search_text(const Search& search) {
  const std::map<std::string, const char*> names{{"sobol", "a scrambled Sobol sequence"},
                                                 {"cma", "CMA-ES"},
                                                 {"formula", "genetic programming"}};
  std::vector<std::string> keys;
  for (const SearchedKey& own : search.over)
    keys.push_back(own.from && own.to ? fmt::format("{} from {} to {}", own.key, *own.from, *own.to)
                                      : "the formula " + own.key);
  return fmt::format(
      "We searched {} by {}, with {} for each setting. The best few ran again on a fresh seed, "
      "which chose one, and we report its score on a second fresh seed. ",
      listed(keys), names.at(search.method), counted(search.budget, "candidate"));
}

}  // namespace

bool is_plain_simulation(const Study& study) {
  return study.settings.blocks() == 0 || (!study.survey.learns && study.phase_blocks.size() < 2);
}

std::string finding(const Results& results) {
  if (results.study().survey.measures.empty()) return "The model has no measures.";
  if (results.study().survey.score.empty()) return "No point has a final score.";
  const Findings findings(results);
  std::vector<std::size_t> scored;
  for (std::size_t point = 0; point < results.points(); ++point) {
    if (findings.last(point).count > 0) scored.push_back(point);
  }
  if (scored.empty()) return "No point has a final score.";

  std::vector<std::string> sentences;
  const std::vector<Contest> contests = usual_contests(results);
  if (results.points() == 1) {
    sentences.push_back("The " + findings.outcome(0) + ".");
  } else if (contests.empty() || contests.size() > 5) {
    sentences.push_back(findings.range(scored));
  } else {
    for (const Contest& contest : contests) sentences.push_back(findings.best(contest));
  }
  if (results.runs() > 1)
    sentences.push_back(fmt::format("Each figure is the mean ± SD over {} runs.", results.runs()));
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string methods(const Study& study) {
  if (study.searched) return methods(*study.searched);
  const auto point = study.point(0);
  std::string text = fmt::format(
      "We simulated {} with Spikevote {} (numerics version {}), in {} precision and with a time "
      "step of {} ms. ",
      study.model.empty()
          ? "the model of Richmond, Buesing, Giugliano and Vasilaki (2011, PLoS ONE 6: e18539)"
          : "the model that is listed below",
      version(), study.settings.integer("numerics.version"),
      study.settings.text("numerics.method") == "reference" ? "double" : "single", point->dt_ms);
  if (!study.model.empty() && study.has_earlier_numerics()) {
    text += "Equations were integrated by the exponential Euler method. ";
  } else {
    text += point->methods();
  }
  text += circuit_text(point->circuit()) + protocol_text(study, point->outlines.front());
  if (!study.settings.is_default("start.digest"))
    text += "The networks started from given weights. ";
  std::vector<std::string> changes;
  for (const Key& key : study.keys().network.keys()) {
    const bool said =
        key.name == "seed" || key.name.starts_with("protocol.") ||
        (study.search && std::ranges::count(study.search->over, key.name, &SearchedKey::key) > 0) ||
        std::ranges::any_of(study.axes, [&](const Axis& axis) { return axis.sets(key.name); });
    if (!said && !study.parameters.is_default(key.name))
      changes.push_back(setting_text(study, key.name, study.parameters[key.name]));
  }
  text += changes.empty()
              ? "Parameters had their default values. "
              : "Parameters had their default values, except for " + listed(changes) + ". ";
  std::vector<std::string> axes;
  for (const Axis& axis : study.axes) axes.push_back(axis_text(study, axis));
  if (!axes.empty()) {
    text += fmt::format(
        "We varied {}{}. The sizes, time step and trials above are those of the first of the {}. ",
        fmt::join(axes, "; "), axes.size() > 1 ? ", in all combinations" : "",
        counted(study.points(), "setting"));
  }
  if (study.search) text += search_text(*study.search);
  return text + fmt::format("We made {}{} from the seed {}{}. Intervals are Student's.",
                            counted(study.settings.runs(), "independent run"),
                            axes.empty() ? "" : " of each setting",
                            study.parameters.integer("seed"),
                            axes.empty() ? ""
                                         : ", and a run had the same random numbers in every "
                                           "setting, so comparisons are paired");
}

}  // namespace spikevote::plot
