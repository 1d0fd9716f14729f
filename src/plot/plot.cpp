#include "plot/plot.hpp"

#include <fmt/format.h>

#include "plot/figures.hpp"
#include "plot/report.hpp"
#include "results/tables.hpp"
#include "store/folder.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"

namespace spikevote::plot {

namespace fs = std::filesystem;

namespace {

std::vector<Figure> figures_of(const Results& results) {
  if (results.study().search) return search_figures(results);
  std::vector<Figure> figures;
  for (const auto kind :
       {measure_figures, family_figures, raster_figures, step_figures, track_figures}) {
    for (Figure& figure : kind(results)) {
      if (!figure.panels.empty()) figures.push_back(std::move(figure));
    }
  }
  return figures;
}

/// gnuplot doesn't report a write that fails, so look at how its files end.
bool is_whole(const fs::path& stem, bool has_svg) {
  const auto ends_with = [&](const char* extension, std::string_view mark) {
    const fs::path file = stem.string() + extension;
    const std::string bytes = fs::exists(file) ? read_file(file, SIZE_MAX) : "";
    return bytes.size() > 16 && bytes.find(mark, bytes.size() - 16) != std::string::npos;
  };
  return ends_with(".png", "IEND") && ends_with(".pdf", "%%EOF") &&
         (!has_svg || ends_with(".svg", "</svg>"));
}

/// False if gnuplot is not installed.
bool run_gnuplot(const std::vector<Figure>& figures, const Study& study, const fs::path& folder) {
  for (const Figure& figure : figures) write_script(figure, study, folder);
  std::vector<std::optional<ProcessResult>> results(figures.size());
  Threads(0).for_each(figures.size(), [&](std::size_t k) {
    // -d: a user's own start-up file must not change the figures.
    results[k] = run_process({"gnuplot", "-d", figures[k].name + ".gp"}, folder);
  });
  for (std::size_t k = 0; k < figures.size(); ++k) {
    const auto& result = results[k];
    if (!result) return false;
    if (result->succeeded && is_whole(folder / figures[k].name, study.settings.flag("plot.svg")))
      continue;
    throw std::runtime_error(
        fmt::format("the results are saved, but gnuplot could not draw the figure \"{}\":\n{}",
                    figures[k].name, result->succeeded ? "its files end early" : result->output));
  }
  return true;
}

/// The comparisons follow `plot.compare_to`, as the figures do.
void update_comparisons(const Results& results, const Folder& folder, const Observer& observer) {
  if (!folder.ledger().is_current("results.nc")) return;
  const DraftFolder drafts(folder.path());
  write_comparisons(results, drafts.path());
  for (const std::string& warning : folder.place_tables(drafts.path())) observer.warn(warning);
}

}  // namespace

std::optional<std::vector<fs::path>> draw(const Results& results, const fs::path& folder,
                                          const Observer& observer) {
  std::vector<Figure> figures = figures_of(results);
  std::vector<std::string> extensions = image_extensions(results.study());
  extensions.emplace_back(".gp");

  const Folder stored(folder, observer.waiting);
  const Lock lock = stored.lock_outputs();
  if (results.finished_networks() == results.study().networks())
    update_comparisons(results, stored, observer);
  Ledger ledger = stored.ledger();
  const auto free_stem = [&](const std::string& stem, const std::vector<std::string>& endings) {
    std::string free = ledger.free_stem(stem, endings);
    if (free != stem) {
      observer.warn(fmt::format("{} is taken by a file that Spikevote didn't write, so it uses {}",
                                (folder / stem).string(), free));
    }
    return free;
  };

  const DraftFolder drafts(folder);
  const fs::path drawn_in = drafts.path() / "figures";
  fs::create_directory(drawn_in);
  std::vector<fs::path> images;
  for (Figure& figure : figures) {
    const std::string stem = free_stem("figures/" + figure.name, extensions);
    figure.name = fs::path(stem).filename();
    images.push_back(folder / (stem + ".png"));
  }
  const bool drawn = run_gnuplot(figures, results.study(), drawn_in);
  if (!drawn) figures.clear();
  const std::string report = free_stem("report", {".html"}) + ".html";
  write_file(drafts.path() / report, report_html(results, folder, figures, drawn_in));

  const auto placed = ledger.place(drafts.path());
  ledger.remove_if([&](const std::string& name) {
    return is_drawing(name) &&
           (drawn ? std::ranges::count(placed, name) == 0 : !ledger.is_current(name));
  });
  if (!drawn) return std::nullopt;
  for (const fs::path& image : images) observer.note("figure: " + image.string());
  observer.note("report: " + (folder / report).string());
  return images;
}

std::vector<std::pair<std::string, std::string>> render(const Results& results,
                                                        const fs::path& folder) {
  const std::vector<Figure> figures = figures_of(results);
  if (!run_gnuplot(figures, results.study(), folder))
    throw std::runtime_error("gnuplot is not installed (Debian and Ubuntu: gnuplot-nox)");
  std::vector<std::pair<std::string, std::string>> drawn;
  for (const Figure& figure : figures) drawn.emplace_back(figure.name, figure.caption);
  return drawn;
}

std::string how_to_draw_later(const fs::path& folder) {
  return "gnuplot is not installed, so no figures were drawn. The results are saved. Install it "
         "(Debian and Ubuntu: gnuplot-nox), then run: " +
         shell_line({"spikevote", "plot", folder.string()});
}

}  // namespace spikevote::plot
