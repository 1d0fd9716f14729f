#include "results/compare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/fresh.hpp"
#include "results/search_tables.hpp"
#include "results/tables.hpp"
#include "support/atomic_file.hpp"
#include "support/csv.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

/// What each axis of a sweep is to a comparison. Those that it doesn't list are tuned.
struct Design {
  Design(const Study& study, const CompareOptions& options)
      : runs(options.runs > 0 ? options.runs : study.settings.runs()) {
    const auto refuse = [&](const std::string& why) { throw InputError(study.name + ": " + why); };
    const auto index_of = [&](const std::string& name) -> std::size_t {
      if (study.find_axis(name) == nullptr)
        refuse(fmt::format("the sweep has no axis \"{}\"", name));
      return study.find_axis(name) - study.axes.data();
    };
    by = options.by.empty() ? axis_of_conditions(study).value_or(SIZE_MAX) : index_of(options.by);
    if (by == SIZE_MAX || study.axes[by].conditions.size() < 2)
      refuse(
          "there are no two conditions to compare. Sweep some, and if they are numbers, name their "
          "axis with --by");
    if (study.survey.score.empty()) refuse("the model has no measure");
    if (!study.knows_what_is_better()) {
      refuse(
          fmt::format("which way is better? Set analysis.score = \"{0}\" if a higher {0} is, or "
                      "analysis.less_is_better = true if a lower one is",
                      study.survey.score));
    }
    if (runs < 2) refuse("a comparison needs at least 2 runs. Ask for more with --runs");

    if (!options.each) each = task_axes(study);
    std::erase(each, by);
    for (const std::string& name : options.each.value_or(std::vector<std::string>())) {
      if (name.empty()) continue;
      if (index_of(name) == by)
        refuse(fmt::format("\"{}\" is the axis of the conditions, so --each can't name it", name));
      if (std::ranges::count(each, index_of(name)) == 0) each.push_back(index_of(name));
    }
  }

  std::size_t by;
  AxisList each;
  int runs;
};

std::vector<std::string> edges_at(const Study& study, const Design& design, std::size_t point) {
  std::vector<std::string> edges = edges_of_ranges(study, point);
  const auto positions = study.indices(point);
  for (std::size_t a = 0; a < study.as_written().axes.size(); ++a) {
    const Axis& axis = study.axes[a];
    if (a == design.by || std::ranges::count(design.each, a) > 0 || !axis.numeric() ||
        axis.conditions.size() < 2 || axis.name == "seed")
      continue;
    const Value& chosen = axis.conditions[positions[a]].label;
    const auto [least, greatest] =
        std::ranges::minmax_element(axis.conditions, {}, &Condition::label);
    if (chosen == least->label || chosen == greatest->label)
      edges.push_back(axis.name + " = " + to_text(chosen) + " is at the edge of its axis");
  }
  return edges;
}

/// All the rounds are one family of tests.
void pair_up(Comparison& comparison, std::optional<std::size_t> baseline) {
  std::vector<double> p_values;
  for (auto& [name, cells, finalists, pairs] : comparison.rounds) {
    for (std::size_t first = 0; first < finalists.size(); ++first) {
      for (std::size_t second = 0; second < finalists.size(); ++second) {
        if (baseline ? second != *baseline || first == second : first >= second) continue;
        const PairedTest test(finalists[first].scores, finalists[second].scores,
                              comparison.less_is_better ? -1 : 1);
        pairs.push_back({first, second, test, 0});
        p_values.push_back(test.p_value());
      }
    }
  }
  p_values = holm_corrected(p_values);
  for (auto corrected = p_values.begin(); Comparison::Round& round : comparison.rounds) {
    for (Comparison::Pair& pair : round.pairs) pair.corrected_p = *corrected++;
  }
}

/// Empty if neither is shown to be better.
std::string winner_of(const Comparison::Round& round, const Comparison::Pair& pair) {
  return pair.corrected_p < 0.05
             ? round.finalists[pair.test.favours_first() ? pair.first : pair.second].condition
             : "";
}

std::string finalist_text(const Comparison::Finalist& finalist) {
  const Statistics fresh(finalist.scores);
  const auto runs = std::ssize(finalist.scores);
  std::string text = fmt::format("  {}: ", finalist.point);
  if (fresh.count == 0) return text + "every run failed or has no score\n";
  text += fmt::format("{:.4g}{}", fresh.mean,
                      fresh.count > 1 ? fmt::format(" ± {:.2g}", fresh.sd) : "");
  if (fresh.count < runs)
    text += fmt::format(" in {}, and {} failed or had no score", counted(fresh.count, "run"),
                        runs - fresh.count);
  text += fmt::format(" (it was chosen with {:.4g})\n", finalist.chosen_with);
  for (const std::string& edge : finalist.edges)
    text += fmt::format("    {}, so {} may do better beyond it.\n", edge, finalist.condition);
  return text;
}

std::string test_text(const Comparison::Round& round, const Comparison::Pair& pair) {
  const std::string& first = round.finalists[pair.first].condition;
  const std::string& second = round.finalists[pair.second].condition;
  if (pair.test.by_signs) {
    return fmt::format(
        "{} beats {} in {} and loses in {}, where a run with no score loses. By the sign test",
        first, second, counted(pair.test.wins, "run"), pair.test.losses);
  }
  const Statistics& paired = pair.test.difference;
  return fmt::format("{} less {}: {:+.3g}, 95% interval [{:+.3g}, {:+.3g}], d_z = {:.2f}", first,
                     second, paired.mean, paired.mean - paired.margin(),
                     paired.mean + paired.margin(), paired.effect_size());
}

}  // namespace

void check_comparable(const Study& study, const CompareOptions& options) {
  std::ignore = Design(study, options);
}

Comparison compare(const Results& sweep, const std::filesystem::path& folder,
                   const CompareOptions& options, const Observer& observer) {
  const Study& study = sweep.study();
  const Design design(study.as_written(), options);
  if (sweep.finished_networks() < study.networks() || (study.search && !sweep.verdict))
    throw InputError(study.name + ": the sweep is not finished, so its best points aren't known");

  Comparison comparison{score_name(study), study.settings.flag("analysis.less_is_better")};
  for (const std::size_t axis : design.each)
    comparison.each_columns += csv_text(study.axes[axis].name) + ",";
  const DraftFolder scratch(folder.empty() ? std::filesystem::temp_directory_path() : folder);
  for (const Contest& contest : contests(sweep, design.each)) {
    Comparison::Round& round = comparison.rounds.emplace_back(Comparison::Round{contest.name});
    for (std::size_t k = 0; k < design.each.size(); ++k)
      round.cells += label_cell(study.axes[design.each[k]], contest.positions[k]) + ",";
    for (const std::size_t best : best_of_each(study, contest, design.by)) {
      const FreshPoint fresh(study, folder, best);
      comparison.seed = fresh.seed();
      round.finalists.push_back(
          {to_text(study.axes[design.by].conditions[round.finalists.size()].label),
           study.describe(best), Statistics(sweep.scores(best)).mean,
           fresh.scores(design.runs, options.hardware, scratch.path(), observer),
           edges_at(study, design, best)});
    }
  }
  const auto baseline = study.baseline();
  pair_up(comparison, baseline && baseline->first == design.by ? std::optional(baseline->second)
                                                               : std::nullopt);
  if (!folder.empty())
    observer.note("comparison: " +
                  Folder(folder, observer.waiting).store_confirmation(comparison.csv()).string());
  return comparison;
}

std::string Comparison::csv() const {
  std::string table = fmt::format(
      "{}first,second,first_point,second_point,measure,seed,first_mean,second_mean,{},first_runs,"
      "second_runs,better\n",
      each_columns, test_columns);
  for (const Round& round : rounds) {
    for (const Pair& pair : round.pairs) {
      const Finalist& a = round.finalists[pair.first];
      const Finalist& b = round.finalists[pair.second];
      const Statistics first(a.scores);
      const Statistics second(b.scores);
      table += fmt::format("{}{},{},{},{},{},{},{},{},{},{},{},{}\n", round.cells,
                           csv_text(a.condition), csv_text(b.condition), csv_text(a.point),
                           csv_text(b.point), score, seed, number_cell(first.mean),
                           number_cell(second.mean), test_cells(pair.test, pair.corrected_p),
                           first.count, second.count, csv_text(winner_of(round, pair)));
    }
  }
  return table;
}

std::string Comparison::text() const {
  std::string lines = fmt::format(
      "The {}{} of each condition's best point, as mean ± SD, with {} runs begun on the fresh "
      "seed {}:\n",
      score.ends_with("_area") ? "" : "final ", score,
      rounds.front().finalists.front().scores.size(), seed);
  const std::size_t tests = rounds.size() * rounds.front().pairs.size();
  for (const Round& round : rounds) {
    if (!round.name.empty()) lines += fmt::format("\nAt {}:\n", round.name);
    for (const Finalist& finalist : round.finalists) lines += finalist_text(finalist);
    for (const Pair& pair : round.pairs) {
      const std::string winner = winner_of(round, pair);
      lines +=
          fmt::format("{}, p = {:.2g}{}. {}\n", test_text(round, pair), pair.corrected_p,
                      tests > 1 ? fmt::format(" (Holm, {} tests)", tests) : "",
                      winner.empty() ? "Neither is shown to be better."
                                     : fmt::format("Better: {} ({} {}).", winner,
                                                   less_is_better ? "lower" : "higher", score));
    }
  }
  return lines;
}

}  // namespace spikevote
