#include "plot/plot.hpp"

#include <fmt/format.h>

#include <future>

#include "plot/figures.hpp"
#include "plot/report.hpp"
#include "run/process.hpp"
#include "store/folder.hpp"

namespace spikevote::plot {

namespace fs = std::filesystem;

std::optional<std::vector<fs::path>> draw(const Results& results, const fs::path& folder) {
  std::vector<Figure> figures;
  for (const auto kind : {measure_figures, record_figures, maze_figures}) {
    for (Figure& figure : kind(results)) {
      if (!figure.panels.empty()) figures.push_back(std::move(figure));
    }
  }
  const Settings& settings = results.study().settings;
  const Page page{
      settings.is_default("plot.title") ? results.study().name : settings.text("plot.title"),
      settings.real("plot.panel_width_cm"), settings.real("plot.panel_height_cm")};

  const Folder stored(folder);
  const Lock lock = stored.lock_outputs();
  stored.remove_figures();
  fs::create_directory(stored.figures());
  std::vector<std::future<std::optional<ProcessResult>>> gnuplots;
  for (const Figure& figure : figures) {
    write_script(figure, page, stored.figures());
    // -d: a user's own start-up file must not change the figures.
    gnuplots.push_back(std::async(std::launch::async, run_process,
                                  std::vector<std::string>{"gnuplot", "-d", figure.name + ".gp"},
                                  stored.figures()));
  }

  std::vector<fs::path> images;
  for (std::size_t k = 0; k < figures.size(); ++k) {
    const auto result = gnuplots[k].get();
    const fs::path image = stored.figures() / (figures[k].name + ".png");
    if (result && !result->succeeded) {
      throw std::runtime_error(
          fmt::format("the results are saved, but gnuplot could not draw {}:\n{}", image.string(),
                      result->output));
    }
    if (result) images.push_back(image);
  }
  const bool drawn = images.size() == figures.size();
  write_file(folder / "report.html",
             report_html(results, folder, page.title, drawn ? figures : std::vector<Figure>()));
  return drawn ? std::optional(images) : std::nullopt;
}

std::string how_to_draw_later(const fs::path& folder) {
  return "gnuplot is not installed, so no figures were drawn. The results are saved. Install it "
         "(Debian and Ubuntu: gnuplot-nox), then run: " +
         shell_line({"spikevote", "plot", folder.string()});
}

}  // namespace spikevote::plot
