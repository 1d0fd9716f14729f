#include "results/search_tables.hpp"

#include <fmt/format.h>

#include "results/tables.hpp"
#include "support/csv.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

// NOLINTBEGIN(*-optional-access): these are for a search that has a verdict

namespace spikevote {
namespace {

std::string candidate_headings(const Study& study) {
  std::string line;
  for (const Axis& axis : study.axes) line += csv_text(axis.name) + ",";
  for (const SearchedKey& own : study.search->over) line += csv_text(own.key) + ",";
  return line;
}

std::string candidate_cells(const Study& study, std::size_t point) {
  std::string line;
  const auto positions = study.indices(point);
  for (std::size_t a = 0; a < positions.size(); ++a)
    line += label_cell(study.axes[a], positions[a]) + ",";
  for (const Value& value : study.candidates[point].values) {
    const auto* formula = std::get_if<std::string>(&value);
    // In brackets, a spreadsheet leaves a formula with a minus sign as text, and a study still
    // takes it.
    line += formula == nullptr
                ? to_text(value)
                : csv_text(formula->starts_with('-') ? "(" + *formula + ")" : *formula);
    line += ",";
  }
  return line;
}

std::string short_text(const Value& value) {
  return std::holds_alternative<double>(value) ? fmt::format("{:.4g}", std::get<double>(value))
                                               : to_text(value);
}

}  // namespace

std::string score_name(const Study& study) {
  return study.survey.score + (study.survey.scores_by_area ? "_area" : "");
}

std::string candidates_csv(const Results& results) {
  std::string text = candidate_headings(results.study()) + "score,failed\n";
  for (std::size_t point = 0; point < results.points(); ++point)
    text += fmt::format("{}{},{}\n", candidate_cells(results.study(), point),
                        number_cell(Statistics(results.scores(point)).mean),
                        results.failed_runs(point, results.blocks()));
  return text;
}

std::string best_csv(const Results& results) {
  const auto& [winners, best, seeds] = *results.verdict;
  std::string text = candidate_headings(results.study()) +
                     "score,score_sd,runs,failed,fresh_seed,score_in_search\n";
  for (std::size_t k = 0; k < winners.size(); ++k) {
    const Statistics fresh(best->scores(k));
    text += fmt::format("{}{},{},{},{},{},{}\n", candidate_cells(results.study(), winners[k].point),
                        number_cell(fresh.mean), number_cell(fresh.sd), fresh.count,
                        best->failed_runs(k, best->blocks()), seeds[1],
                        number_cell(Statistics(results.scores(winners[k].point)).mean));
  }
  return text;
}

Study best_study(const Results& results) {
  const Study& written = results.study().as_written();
  Study study = written;
  study.search.reset();
  study.expectations.clear();
  for (const char* key :
       {"plot.x", "plot.y", "plot.compare_to", "plot.labels", "plot.limits", "plot.scales"})
    study.settings.set(key, study.keys().known(key).fallback);
  study.axes = {{.name = "best", .named = true}};
  for (std::size_t point = 0; point < written.points(); ++point) {
    Condition own{std::string(),
                  results.study().candidate_changes(results.verdict->winners[point].point)};
    const auto positions = written.indices(point);
    std::string name;
    for (std::size_t a = 0; a < positions.size(); ++a) {
      const Condition& swept = written.axes[a].conditions[positions[a]];
      name += (a == 0 ? "" : ", ") + to_text(swept.label);
      own.assignments.insert(own.assignments.end(), swept.assignments.begin(),
                             swept.assignments.end());
    }
    own.label = name.size() > limits::name_bytes ? fmt::format("point {}", point) : name;
    study.axes[0].conditions.push_back(std::move(own));
  }
  if (!written.axes.empty()) return study;
  for (const Assignment& change : study.axes[0].conditions[0].assignments) {
    std::erase_if(study.phase_changes,
                  [&](const Assignment& old) { return old.key == change.key; });
    split_phase(change.key).first == 0 ? study.parameters.set(change.key, change.value)
                                       : study.phase_changes.push_back(change);
  }
  study.axes.clear();
  return study;
}

std::vector<std::vector<std::string>> best_rows(const Results& results) {
  const Study& study = results.study();
  const auto& [winners, best, seeds] = *results.verdict;
  std::vector<std::vector<std::string>> rows(1);
  for (const Axis& axis : study.axes) rows[0].push_back(axis.name);
  for (const SearchedKey& own : study.search->over) rows[0].push_back(own.key);
  rows[0].insert(rows[0].end(), {"in the search", score_name(study) + " on a fresh seed"});
  for (std::size_t k = 0; k < winners.size(); ++k) {
    std::vector<std::string>& row = rows.emplace_back();
    const auto positions = study.indices(winners[k].point);
    for (std::size_t a = 0; a < positions.size(); ++a)
      row.push_back(to_text(study.axes[a].conditions[positions[a]].label));
    for (const Value& value : study.candidates[winners[k].point].values)
      row.push_back(short_text(value));
    const Statistics found(results.scores(winners[k].point));
    const Statistics fresh(best->scores(k));
    row.push_back(found.count == 0 ? "no score" : short_text(found.mean));
    row.push_back(fresh.count == 0 ? "no score" : short_text(fresh.mean));
    if (fresh.count > 1) row.back() += fmt::format(" ± {:.2g}", fresh.sd);
    if (fresh.count > 0 && fresh.count < best->runs())
      row.back() += fmt::format(" in {} of {} runs", fresh.count, best->runs());
  }
  return rows;
}

std::vector<std::string> search_notes(const Results& results) {
  const auto& [winners, best, seeds] = *results.verdict;
  std::size_t failed = 0;
  for (std::size_t point = 0; point < results.points(); ++point)
    failed += results.failed_runs(point, results.blocks()) > 0 ? 1 : 0;
  std::vector notes{
      fmt::format("Each point's best few candidates ran again on the seed {}, which chose one. Its "
                  "mean ± SD is from {} on the seed {}.",
                  seeds[0], counted(results.runs(), "run"), seeds[1])};
  if (failed > 0)
    notes.push_back(fmt::format("{} of {} had a network that failed, and rank last.", failed,
                                counted(results.points(), "candidate")));
  for (std::size_t k = 0; k < winners.size(); ++k) {
    const Study& written = results.study().as_written();
    for (const std::string& edge : edges_of_ranges(results.study(), winners[k].point))
      notes.push_back(fmt::format("{}{}, so a better one may lie beyond it.",
                                  written.axes.empty() ? "" : "At " + written.describe(k) + ", ",
                                  edge));
  }
  return notes;
}

std::vector<std::string> edges_of_ranges(const Study& study, std::size_t point) {
  std::vector<std::string> edges;
  for (std::size_t k = 0; study.searched && k < study.search->over.size(); ++k) {
    const SearchedKey& own = study.search->over[k];
    const Value& value = study.candidates[point].values[k];
    if (!own.is_formula() && std::abs(own.share_of(value) - 0.5) > 0.48)
      edges.push_back(
          fmt::format("{} = {} is at the edge of its range", own.key, short_text(value)));
  }
  return edges;
}

}  // namespace spikevote

// NOLINTEND(*-optional-access)
