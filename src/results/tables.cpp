#include "results/tables.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "results/analysis.hpp"
#include "support/csv.hpp"

namespace spikevote {
namespace {

/// Writes a header of the axes and `columns`, then rows(point, start) for each point, where `start`
/// is the point's cells on the axes.
template <class Rows>
void write_table(const Study& study, const std::filesystem::path& path, std::string_view columns,
                 Rows rows) {
  AtomicFile file(path);
  for (const Axis& axis : study.axes) file.write(csv_text(axis.name) + ",");
  file.write(fmt::format("{}\n", columns));
  for (std::size_t point = 0; point < study.points(); ++point) {
    std::string start;
    const auto positions = study.indices(point);
    for (std::size_t a = 0; a < positions.size(); ++a)
      start += label_cell(study.axes[a], positions[a]) + ",";
    file.write(rows(point, start));
  }
  file.commit();
}

std::string summary_rows(const Results& results, std::size_t point, const std::string& start) {
  std::string text;
  for (int block = 0; block <= results.blocks(); ++block) {
    text += fmt::format("{}{},{},{}", start, block, results.learning_trials(point, block),
                        results.counted_runs(point, block));
    for (const Measure& measure : results.study().survey.measures) {
      const Statistics over_runs = results.statistics(measure.name, point, block);
      text += "," + number_cell(over_runs.mean) + "," + number_cell(over_runs.sd);
    }
    text += fmt::format(",{}", results.failed_runs(point, block));
    for (const Measure& measure : results.study().survey.measures)
      text += fmt::format(",{}", results.statistics(measure.name, point, block).count);
    text += '\n';
  }
  return text;
}

std::string run_rows(const Results& results, std::size_t point, const std::string& start) {
  std::string text;
  for (int run = 0; run < results.runs(); ++run) {
    const RunSummary summary(results, point, run);
    text += fmt::format("{}{},{},{},{},{:d}\n", start, run, number_cell(summary.final_score),
                        number_cell(summary.area), number_cell(summary.trials_to_criterion),
                        results.failed(point * results.runs() + run));
  }
  return text;
}

/// Calls action(line, block, measure, differences) if the point has a baseline.
template <class Action>
void for_each_difference(const Results& results, std::size_t point, Action action) {
  const auto baseline = baseline_of(results.study(), point);
  std::size_t line = 0;
  for (int block = 0; baseline && block <= results.blocks(); ++block) {
    for (const Measure& measure : results.study().survey.measures)
      action(line++, block, measure, paired_test(results, measure.name, point, *baseline, block));
  }
}

}  // namespace

void write_tables(const Results& results, const std::filesystem::path& folder) {
  const Study& study = results.study();
  const auto write = [&](const char* name, std::string_view columns, auto rows) {
    write_table(study, folder / name, columns, std::bind_front(rows, std::cref(results)));
  };
  std::string columns = "block,learning_trials,runs";
  for (const Measure& measure : study.survey.measures)
    columns += fmt::format(",{0}_mean,{0}_sd", measure.name);
  columns += ",failed_runs";
  for (const Measure& measure : study.survey.measures)
    columns += fmt::format(",{}_count", measure.name);
  write("summary.csv", columns, summary_rows);
  write("runs.csv",
        fmt::format("run,final_{0},{0}_area,trials_to_criterion,non_finite",
                    study.survey.score.empty() ? "score" : study.survey.score),
        run_rows);
  write_comparisons(results, folder);
}

void write_comparisons(const Results& results, const std::filesystem::path& folder) {
  if (!results.study().baseline() || results.study().search) return;
  // The points of one block and measure are a family of tests.
  std::vector<std::vector<double>> p_values(
      (results.blocks() + 1) * results.study().survey.measures.size(),
      std::vector(results.points(), std::nan("")));
  for (std::size_t point = 0; point < results.points(); ++point) {
    for_each_difference(results, point,
                        [&](std::size_t line, int, const Measure&, const PairedTest& paired) {
                          p_values[line][point] = paired.p_value();
                        });
  }
  for (auto& family : p_values) family = holm_corrected(family);
  write_table(
      results.study(), folder / "comparisons.csv", std::string("block,measure,") + test_columns,
      [&](std::size_t point, const std::string& start) {
        std::string text;
        for_each_difference(
            results, point,
            [&](std::size_t line, int block, const Measure& measure, const PairedTest& paired) {
              text += fmt::format("{}{},{},{}\n", start, block, measure.name,
                                  test_cells(paired, p_values[line][point]));
            });
        return text;
      });
}

std::string test_cells(const PairedTest& test, double corrected_p) {
  const Statistics& paired = test.difference;
  const double margin = paired.margin();
  return fmt::format("{},{},{},{},{},{},{},{}", paired.count, number_cell(paired.mean),
                     number_cell(paired.mean - margin), number_cell(paired.mean + margin),
                     number_cell(paired.effect_size()), number_cell(test.p_value()),
                     number_cell(corrected_p), test.by_signs ? "sign" : "t");
}

std::string number_cell(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::string label_cell(const Axis& axis, std::size_t position) {
  const std::string label = to_text(axis.conditions[position].label);
  return axis.numeric() ? label : csv_text(label);
}

}  // namespace spikevote
