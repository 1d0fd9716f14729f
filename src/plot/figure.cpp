#include "plot/figure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gnuplot-iostream.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "plot/glyphs.hpp"
#include "plot/sheet.hpp"
#include "support/atomic_file.hpp"
#include "support/files.hpp"

namespace spikevote::plot {
namespace {

constexpr const char* panel_style = R"(reset
unset key
set border 3 back lc rgb '#444444'
set tics nomirror out scale 0.6
set xtics offset 0,0.2
set style fill transparent solid 0.2 noborder
set bars 0.5
)";

bool has_numbers(const Layer& layer) {
  return std::ranges::any_of(layer.rows, [](const auto& row) {
    return std::isfinite(row.at(0)) && std::isfinite(row.at(1));
  });
}

/// In each, the lettering has its true size in points.
std::string terminals(const Sheet& sheet, const Settings& settings) {
  const double width_cm = sheet.width * sheet.em_cm;
  const double height_cm = sheet.height * sheet.em_cm;
  const auto terminal = [&](const char* kind, const char* name, const std::string& size,
                            double text_scale, double scale) {
    return fmt::format(
        "if (kind eq \"{}\") {{ set terminal {} noenhanced font 'sans,{}' size {} fontscale {:.4f} "
        "linewidth {:.4f} }}\n",
        kind, name, settings.real("plot.font_pt"), size, text_scale, scale);
  };
  const auto dots = [&](double per_inch) {
    return fmt::format("{:.0f},{:.0f}", width_cm / 2.54 * per_inch, height_cm / 2.54 * per_inch);
  };
  const double dpi = settings.count("plot.dpi");
  return terminal("png", fmt::format("pngcairo pointscale {:.4f}", dpi / 90).c_str(), dots(dpi),
                  dpi / 96, dpi / 90) +
         terminal("pdf", "pdfcairo pointscale 0.8",
                  fmt::format("{:.4f}cm,{:.4f}cm", width_cm, height_cm), 0.75, 0.8) +
         terminal("svg", "svg background 'white'", dots(96), 96.0 / 72, 96.0 / 90);
}

}  // namespace

std::string title_of(const Study& study) {
  return study.settings.is_default("plot.title") ? study.name : study.settings.text("plot.title");
}

std::vector<std::string> image_extensions(const Study& study) {
  if (study.settings.flag("plot.svg")) return {".png", ".pdf", ".svg"};
  return {".png", ".pdf"};
}

void write_script(Figure figure, const Study& study, const std::filesystem::path& folder) {
  for (Panel& panel : figure.panels) std::erase_if(panel.layers, std::not_fn(has_numbers));
  const Sheet sheet(figure, study);
  std::ostringstream script;
  script.imbue(std::locale::classic());
  script << signature << " Run `gnuplot " << figure.name << ".gp` in this folder.\n"
         << "set encoding utf8\n"
         << std::defaultfloat << std::setprecision(7);

  std::string body;
  int blocks = 0;
  for (std::size_t k = 0; k < figure.panels.size(); ++k) {
    const Panel& panel = figure.panels[k];
    std::vector<std::string> plots;
    for (const Layer& layer : panel.layers) {
      script << "$data" << ++blocks << " << e\n";
      gnuplotio::top_level_array_sender(script, layer.rows, gnuplotio::Mode1D(),
                                        gnuplotio::ModeText());
      script << "e\n";
      plots.push_back(fmt::format("$data{} {}", blocks, layer.style));
    }
    body += panel_style + sheet.frame(k) +
            (panel.colours ? "set style fill solid 1 border\n" : "") + panel.setup;
    body += plots.empty() ? "set label 'nothing to show' at graph 0.5,0.5 center\nplot -1e300\n"
                          : fmt::format("plot {}\n", fmt::join(plots, ", \\\n  "));
  }
  script << fmt::format(
      R"(
do for [kind in "png pdf{}"] {{
{}set output "{}.".kind
set multiplot layout {},{} title {} font ',{}'
{}{}unset multiplot
unset output
}}
)",
      study.settings.flag("plot.svg") ? " svg" : "", terminals(sheet, study.settings), figure.name,
      sheet.rows, sheet.columns, plot::quoted(sheet.title),
      std::round(1.2 * study.settings.real("plot.font_pt")), body, sheet.legend());
  write_file(folder / (figure.name + ".gp"), with_known_glyphs(script.str()));
}

std::string quoted(std::string_view text) {
  std::string result = "\"";
  bool escaped = false;
  for (char letter : text) {
    if (letter >= 0 && letter < ' ' && letter != '\n') letter = ' ';  // No font has these.
    const auto code = static_cast<unsigned char>(letter);
    // Versions of gnuplot differ in whether a fourth digit belongs to an escape, so none follows
    // one.
    escaped = code < ' ' ||
              std::string_view("\"'`\\@#${};").find(letter) != std::string_view::npos ||
              (escaped && letter >= '0' && letter <= '9');
    result += escaped ? fmt::format("\\{:03o}", code) : std::string(1, letter);
  }
  return result + '"';
}

const char* colour_digits(std::size_t index) {
  constexpr std::array palette{"0072b2", "d55e00", "009e73", "cc79a7",
                               "e69f00", "56b4e9", "000000", "999999"};
  return palette.at(index % palette.size());
}

std::string colour(std::size_t index) { return fmt::format("lc rgb '#{}'", colour_digits(index)); }

std::string shade(std::size_t rank, std::size_t count) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{68, 1, 84}, {62, 74, 137}, {38, 130, 142}, {53, 183, 121}, {180, 210, 44}}};
  const double place = count > 1 ? 3.999 * rank / (count - 1) : 1;
  const auto below = static_cast<std::size_t>(place);
  std::string digits;
  for (std::size_t k = 0; k < 3; ++k)
    digits += fmt::format("{:02x}", std::lround(std::lerp(stops.at(below)[k],
                                                          stops.at(below + 1)[k], place - below)));
  return fmt::format("lc rgb '#{}'", digits);
}

std::string with_unit(std::string_view meaning, std::string_view unit) {
  return unit == "1" ? std::string(meaning) : fmt::format("{} ({})", meaning, unit);
}

}  // namespace spikevote::plot
