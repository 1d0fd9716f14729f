#include "plot/report.hpp"

#include <fmt/format.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/archive/iterators/xml_escape.hpp>
#include <cmath>
#include <numeric>

#include "plot/circuit.hpp"
#include "plot/figures.hpp"
#include "plot/prose.hpp"
#include "results/analysis.hpp"
#include "results/fresh.hpp"
#include "results/ranking.hpp"
#include "results/search_tables.hpp"
#include "study/write.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace spikevote::plot {
namespace {

namespace iterators = boost::archive::iterators;

constexpr const char* style = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
figure { margin: 2rem 0 } img { max-width: 100% } figcaption { color: #555 }
.finding { font-size: 1.15rem } svg { max-width: 100%; height: auto }
.wide { overflow-x: auto } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .75rem; border-bottom: 1px solid #ddd; text-align: left; white-space: nowrap }
pre { background: #f5f5f5; padding: .75rem; white-space: pre-wrap; overflow-wrap: anywhere }
.caution { border-left: 4px solid #d55e00; padding-left: .75rem }
)";

std::string base64(const std::string& bytes) {
  using Encode = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return std::string(Encode(bytes.data()), Encode(bytes.data() + bytes.size())) +
         std::string((3 - bytes.size() % 3) % 3, '=');
}

std::string table_html(const std::vector<std::vector<std::string>>& rows) {
  std::string html = "<div class=wide><table>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}>{1}</{0}>", &row == &rows.front() ? "th" : "td", escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

/// Up to `most` points: equally many of the best of each contest, as far as that goes.
std::vector<std::size_t> leaders(const std::vector<Contest>& contests, std::size_t most) {
  std::vector<std::size_t> points;
  for (const Contest& contest : contests) {
    const std::size_t share = std::max<std::size_t>(most / contests.size(), 1);
    std::copy_n(contest.points.begin(),
                std::min({share, contest.points.size(), most - points.size()}),
                std::back_inserter(points));
  }
  return points;
}

/// Enough to show two digits of a small number.
int decimals_of(double value) {
  if (std::abs(value) >= 10) return 1;
  if (!std::isnormal(value)) return 3;
  return std::max(3, 1 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
}

std::string number_cell(double value, int decimals, std::string_view sign = "") {
  if (value < 0) sign = "";
  return decimals > 6 ? fmt::format("{}{:.2g}", sign, value)
                      : fmt::format("{}{:.{}f}", sign, value, decimals);
}

std::string mean_cell(const Statistics& last, int counted_runs) {
  if (last.count == 0) return "-";
  const int decimals = decimals_of(last.mean == 0 ? last.sd : last.mean);
  const bool hides_sd = last.sd > 0 && last.sd < std::pow(10.0, -decimals);
  return number_cell(last.mean, decimals) +
         (last.count > 1 ? " ± " + number_cell(last.sd, hides_sd ? decimals_of(last.sd) : decimals)
                         : "") +
         (last.count < counted_runs ? fmt::format(" ({})", counted(last.count, "run")) : "");
}

std::string difference_cell(const PairedTest& test) {
  const Statistics& paired = test.difference;
  if (test.by_signs)
    return fmt::format("better in {}, worse in {}", counted(test.wins, "run"), test.losses);
  if (paired.count < 2) return "-";
  const int decimals = std::max(3, decimals_of(paired.mean));
  return fmt::format("{} [{}, {}]", number_cell(paired.mean, decimals, "+"),
                     number_cell(paired.mean - paired.margin(), decimals, "+"),
                     number_cell(paired.mean + paired.margin(), decimals, "+"));
}

std::string best_html(const Results& results) {
  if (!results.verdict) return "<p>The search is not finished.</p>\n";
  std::string html = "<h2>Best candidates</h2>\n" + table_html(best_rows(results));
  for (const std::string& note : search_notes(results)) html += "<p>" + escaped(note) + "</p>\n";
  return html;
}

std::string points_html(const Results& results, const std::filesystem::path& folder) {
  const PointTable table(results);
  std::string html =
      fmt::format("<h2>{}</h2>\n<p>{}The {}, as mean ± SD over runs.</p>\n{}",
                  table.ranked ? "Best points" : "Points",
                  table.selection.empty() ? "" : escaped(table.selection) + ". ",
                  results.blocks() > 0 ? "last block" : "measures", table_html(table.rows));
  const auto best = leaders(usual_contests(results),
                            std::min<std::size_t>(results.study().settings.count("plot.best"), 3));
  if (best.empty()) return html;
  if (axis_of_conditions(results.study())) {
    html += "<p>This command tests each condition at its best, on a fresh seed:</p>\n<pre>" +
            escaped(shell_line({"spikevote", "compare", folder.string()})) + "</pre>\n";
  }
  html +=
      "<p>Picking the best of several points flatters it. These commands run the best again on a "
      "fresh seed.</p>\n";
  for (const std::size_t point : best)
    html += "<pre>" + escaped(confirmation_command(results, folder, point)) + "</pre>\n";
  return html;
}

}  // namespace

std::string escaped(const std::string& text) {
  using Escape = iterators::xml_escape<const char*>;
  return {Escape(text.data()), Escape(text.data() + text.size())};
}

void PointTable::choose_points(const Results& results) {
  const auto most = static_cast<std::size_t>(results.study().settings.count("plot.best"));
  points.resize(std::min(results.points(), most));
  std::iota(points.begin(), points.end(), 0);
  if (results.points() <= most) return;
  const std::vector<Contest> contests = usual_contests(results);
  ranked = !contests.empty();
  if (ranked) points = leaders(contests, most);
  selection = fmt::format("The {} {} of {} points{}", ranked ? "best" : "first", points.size(),
                          results.points(),
                          contests.size() > 1 ? ", for each setting of the task apart" : "");
}

PointTable::PointTable(const Results& results) : rows(1) {
  const Study& study = results.study();
  choose_points(results);
  // With no axes there is room for more than figures show.
  const bool shows_all = !study.model.empty() && study.axes.empty() &&
                         study.settings.is_default("plot.measures") &&
                         study.survey.measures.size() <= 12;
  std::vector<Measure> measures = shows_all ? study.survey.measures : plotted_measures(study);
  const auto rate = std::ranges::find(study.survey.measures, "rate", &Measure::name);
  if (rate != study.survey.measures.end() &&
      std::ranges::count(measures, "rate", &Measure::name) == 0)
    measures.push_back(*rate);
  const std::string& score = study.survey.score;

  for (const Axis& axis : study.axes) rows[0].push_back(axis.name);
  const auto counted_runs = [&](std::size_t point) {
    return results.counted_runs(point, results.blocks());
  };
  const bool lost_runs = !measures.empty() && std::ranges::any_of(points, [&](std::size_t point) {
    return counted_runs(point) < results.runs();
  });
  if (lost_runs) rows[0].emplace_back("runs counted");
  if (!results.failures().empty()) rows[0].emplace_back("failed");
  for (const Measure& measure : measures) rows[0].push_back(with_unit(measure.name, measure.unit));
  if (study.baseline() && !score.empty())
    rows[0].push_back(score + " less " + study.settings.text("plot.compare_to") + "'s [95%]");
  for (const std::size_t point : points) {
    auto& row = rows.emplace_back();
    const auto positions = study.indices(point);
    for (std::size_t a = 0; a < positions.size(); ++a)
      row.push_back(to_text(study.axes[a].conditions[positions[a]].label));
    if (lost_runs) row.push_back(fmt::format("{} of {}", counted_runs(point), results.runs()));
    if (!results.failures().empty())
      row.push_back(std::to_string(results.failed_runs(point, results.blocks())));
    for (const Measure& measure : measures)
      row.push_back(mean_cell(results.statistics(measure.name, point, results.blocks()),
                              counted_runs(point)));
    if (const auto baseline = baseline_of(study, point); baseline && !score.empty())
      row.push_back(
          difference_cell(paired_test(results, score, point, *baseline, results.blocks())));
  }
}

std::string report_html(const Results& results, const std::filesystem::path& folder,
                        const std::vector<Figure>& figures, const std::filesystem::path& images) {
  const Study& study = results.study();
  std::string html = fmt::format(
      "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport "
      "content=\"width=device-width\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<p class=finding>{2}</p>\n",
      escaped(title_of(study)), style,
      escaped(finding(results.verdict ? *results.verdict->best : results)));
  auto warnings = cautions(results);
  std::ranges::copy(study.warnings, std::back_inserter(warnings));
  if (results.finished_networks() < study.networks()) {
    warnings.push_back(fmt::format("only {} of {} networks are finished",
                                   results.finished_networks(), study.networks()));
  }
  for (const std::string& warning : warnings)
    html += warning.ends_with('^') ? "<pre class=caution>" + escaped(warning) + "</pre>\n"
                                   : "<p class=caution>Note: " + escaped(warning) + ".</p>\n";
  for (const Figure& figure : figures) {
    html += fmt::format(
        "<figure><img alt=\"{0}\" style=\"zoom: {3:.3f}\" "
        "src=\"data:image/png;base64,{1}\">\n<figcaption>{2}</figcaption></figure>\n",
        figure.name, base64(read_file(images / (figure.name + ".png"), SIZE_MAX)),
        escaped(figure.caption), 120.0 / study.settings.count("plot.dpi"));
  }
  const Circuit circuit = study.point(0)->circuit();
  html += study.search ? best_html(results) : points_html(results, folder);
  if (!circuit.populations.empty()) {
    html += "<h2>Circuit</h2>\n<figure>" + circuit_svg(circuit) +
            "<figcaption>The groups at the first point. Bold arrows are "
            "plastic.</figcaption></figure>\n";
  }
  return html +
         "<h2>Parameters</h2>\n<p>Those that differ from their defaults. study.toml has them "
         "all.</p>\n<pre>" +
         escaped(changes_as_toml(study)) + "</pre>\n<h2>Methods</h2>\n<p>" +
         escaped(methods(study)) + "</p>\n" +
         (study.model.empty() ? "" : "<pre>" + escaped(study.files.at(study.model)) + "</pre>\n") +
         "</html>\n";
}

}  // namespace spikevote::plot
