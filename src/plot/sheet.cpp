#include "plot/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "study/plot_settings.hpp"
#include "support/portable.hpp"

namespace spikevote::plot {
namespace {

constexpr double line_height = 1.25;
constexpr double tick_room = 1.2;  ///< From a frame to its ticks' labels.
constexpr double bar_room = 1.6;   ///< From a frame to the far side of its colour bar.
constexpr double stack_gap = 0.9;
constexpr double sample_width = 3;  ///< Of a legend's entry, before its text.

void settle_range(Ruler& ruler) {
  if (ruler.logarithmic && !(ruler.low > 0)) ruler.low = ruler.lowest_positive;
  if (std::isnan(ruler.low) || ruler.low > ruler.high) {
    ruler.low = ruler.logarithmic ? 0.1 : 0;
    ruler.high = 1;
  }
  const bool flat = ruler.high - ruler.low <= 1e-6 * std::abs(ruler.high);
  if (ruler.logarithmic) {
    const double factor = flat ? 2 : std::pow(ruler.high / ruler.low, ruler.margin);
    ruler.low /= factor;
    ruler.high *= factor;
    return;
  }
  const double room =
      flat ? std::max(0.05 * std::abs(ruler.high), 0.05) : ruler.margin * (ruler.high - ruler.low);
  ruler.low -= room;
  ruler.high += room;
}

void settle(Ruler& ruler, const Settings& settings) {
  if (const auto labels = settings.entries("plot.labels"); labels.contains(ruler.name))
    ruler.label = labels.at(ruler.name);
  if (!ruler.names.empty()) return;
  if (const auto scales = settings.entries("plot.scales"); scales.contains(ruler.name))
    ruler.logarithmic = scales.at(ruler.name) == "log";
  settle_range(ruler);
  const auto limits = limits_in(settings.entries("plot.limits")[ruler.name]);
  if (!limits) return;
  const auto [low, high] = *limits;
  if (!std::isnan(low)) ruler.low = low;
  if (!std::isnan(high)) ruler.high = high;
  if (ruler.low >= ruler.high) ruler.low = ruler.high = std::isnan(low) ? high : low;
  ruler.logarithmic = ruler.logarithmic && ruler.low > 0;
  ruler.margin = 0;
  settle_range(ruler);
}

std::string range_commands(std::string_view axis, const Ruler& ruler) {
  return fmt::format("set {}range [{:.9e}:{:.9e}]\n{}", axis, ruler.low, ruler.high,
                     ruler.logarithmic ? fmt::format("set logscale {}\n", axis) : "");
}

std::size_t columns_for(std::size_t panels) {
  if (panels == 4) return 2;
  if (panels == 8 || panels > 9) return 4;
  return std::min<std::size_t>(panels, 3);
}

}  // namespace

Sheet::Sheet(Figure& figure, const Study& study)
    : em_cm(study.settings.real("plot.font_pt") * 2.54 / 72), figure_(figure) {
  const Settings& settings = study.settings;
  for (Panel& panel : figure.panels) {
    settle(panel.x, settings);
    settle(panel.y, settings);
    if (panel.colours) settle(*panel.colours, settings);
  }
  const std::size_t cells = figure.panels.size() / figure.stack;
  columns = columns_for(cells);
  cell_width_ = settings.real("plot.panel_width_cm") / em_cm;
  cell_height_ = settings.real("plot.panel_height_cm") / em_cm;
  if (const double wanted = settings.real("plot.width_cm") / em_cm; wanted > 0) {
    const double narrowest = figure.panels.front().colours ? 25 : 17;
    columns = std::clamp<std::size_t>(static_cast<std::size_t>(wanted / narrowest), 1, columns);
    const double shrink = wanted / columns / cell_width_;
    cell_width_ *= shrink;
    if (settings.is_default("plot.panel_height_cm")) cell_height_ *= std::clamp(shrink, 0.65, 1.0);
  }
  cell_height_ *= std::max(1.0, 0.1 + 0.33 * heights_above(figure.stack));
  rows = divide_up(cells, columns);
  width = columns * cell_width_;
  if (settings.flag("plot.titled")) title = wrapped(title_of(study), width / 1.25);
  for (int round = 0; round < 4; ++round)
    fit_margins();  // They and the ticks depend on each other.
  place_legend();
  height = rows * cell_height_ + line_height * (1.4 * lines_of(title) + legend_rows_ + 0.4);
}

double Sheet::heights_above(std::size_t level) const {
  double sum = 0;
  for (const Panel& panel : std::span(figure_.panels).first(level)) sum += panel.height;
  return sum;
}

std::pair<double, double> Sheet::size_of(const Panel& panel) const {
  const double across = std::max(cell_width_ - margins_.left - margins_.right, 2.0);
  const double up = std::max((cell_height_ - margins_.top - margins_.bottom + stack_gap) *
                                     panel.height / heights_above(figure_.stack) -
                                 stack_gap,
                             1.0);
  return panel.square ? std::pair(std::min(across, up), std::min(across, up))
                      : std::pair(across, up);
}

void Sheet::fit_margins() {
  Margins needed = margins_;
  const auto text = [](const Ruler& ruler, double length) {
    return line_height * lines_of(wrapped(ruler.label, length)) + 0.7;
  };
  for (const Panel& panel : figure_.panels) {
    const auto [across, up] = size_of(panel);
    const Ticks x(panel.x, across, true);
    const double y_room = up + (figure_.stack > 1 ? 0 : 2);
    needed.left = std::max({needed.left,
                            tick_room + Ticks(panel.y, up, false).depth() + text(panel.y, y_room),
                            x.slanted ? 0.82 * x.widest() - across / x.places.size() / 2 : 0});
    needed.bottom = std::max(needed.bottom, 0.8 + x.depth() + text(panel.x, across + 2));
    needed.right = std::max(needed.right, x.slanted ? 0 : 0.3 + x.widest() / 2);
    needed.top =
        std::max(needed.top, 0.8 + line_height * lines_of(wrapped(panel.title, across + 2)));
    if (!panel.colours) continue;
    needed.right =
        std::max(needed.right, bar_room + tick_room + Ticks(*panel.colours, up, false).depth() +
                                   text(*panel.colours, y_room) + 0.5);
  }
  margins_ = needed;
  cell_height_ =
      std::max(cell_height_, margins_.top + margins_.bottom + 4 + 4 * heights_above(figure_.stack));
}

void Sheet::place_legend() {
  double x = 0;
  const auto add = [&](const Layer* layer, double length) {
    if (x > 0 && x + length > width - 1) x = 0;
    if (x == 0) ++legend_rows_;
    entries_.push_back({layer, x, legend_rows_ - 1});
    x += length + 1;
    // Each row stays centred.
    for (Entry& entry : entries_) {
      if (entry.row == legend_rows_ - 1)
        entry.x -= &entry == &entries_.back() ? x / 2 : (length + 1) / 2;
    }
  };
  if (!figure_.legend_title.empty()) add(nullptr, ems_of(figure_.legend_title + ":"));
  for (const Panel& panel : figure_.panels) {
    for (const Layer& layer : panel.layers) {
      const bool known = std::ranges::any_of(entries_, [&](const Entry& entry) {
        return entry.layer != nullptr && entry.layer->title == layer.title;
      });
      if (!layer.title.empty() && !known) add(&layer, sample_width + ems_of(layer.title));
    }
  }
}

std::string Sheet::at(double x, double y) const {
  return fmt::format("screen {:.5f}, screen {:.5f}", x / width, y / height);
}

/// (x, y) is the middle of the whole text.
std::string Sheet::label(const std::string& text, double x, double y, bool upright) const {
  std::string commands;
  double offset = line_height * (lines_of(text) - 1) / 2;
  for (std::size_t start = 0; start < text.size(); offset -= line_height) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    commands += fmt::format(
        "set label {} at {} center{}\n", plot::quoted(text.substr(start, end - start)),
        upright ? at(x - offset, y) : at(x, y + offset), upright ? " rotate by 90" : "");
    start = end + 1;
  }
  return commands;
}

std::string Sheet::frame(std::size_t index) const {
  const Panel& panel = figure_.panels[index];
  const auto [across, up] = size_of(panel);
  const std::size_t cell = index / figure_.stack;
  const std::size_t level = index % figure_.stack;
  const std::size_t row = cell / columns;
  const double left =
      (cell % columns) * cell_width_ + margins_.left + (size_of({}).first - across) / 2;
  const double top = height - 1.4 * line_height * lines_of(title) - row * cell_height_ -
                     margins_.top - heights_above(level) / panel.height * (up + stack_gap);
  const double bottom = top - up;
  const auto half = [](const std::string& text) { return line_height * lines_of(text) / 2; };
  const double y_room = up + (figure_.stack > 1 ? 0 : 2);

  const Ticks x(panel.x, across, true);
  const bool lowest = level + 1 == figure_.stack;
  std::string text = fmt::format(
      "set lmargin at screen {:.5f}\nset rmargin at screen {:.5f}\nset bmargin at screen "
      "{:.5f}\nset tmargin at screen {:.5f}\n",
      left / width, (left + across) / width, bottom / height, top / height);
  text += range_commands("x", panel.x) + x.command("x", lowest) + range_commands("y", panel.y) +
          Ticks(panel.y, up, false).command("y");
  const std::string heading = wrapped(panel.title, across + 2);
  const std::string below = wrapped(panel.x.label, across + 2);
  const std::string beside = wrapped(panel.y.label, y_room);
  text += label(heading, left + across / 2, top + 0.4 + half(heading), false);
  if (lowest) text += label(below, left + across / 2, bottom - 1 - x.depth() - half(below), false);
  text += label(beside, left - margins_.left + 0.4 + half(beside), bottom + up / 2, true);
  if (!panel.colours) return text;

  const Ticks bar(*panel.colours, up, false);
  const std::string meaning = wrapped(panel.colours->label, y_room);
  return text + range_commands("cb", *panel.colours) + bar.command("cb") +
         fmt::format("set colorbox user origin {} size {}\n", at(left + across + 0.7, bottom),
                     at(bar_room - 0.7, up)) +
         label(meaning, left + across + bar_room + tick_room + bar.depth() + 0.4 + half(meaning),
               bottom + up / 2, true);
}

std::string Sheet::legend() const {
  if (entries_.empty()) return "";
  std::string text =
      "reset\nunset border\nunset tics\nset margins 0, 0, 0, 0\nset key Left reverse samplen 1.5\n";
  std::string samples;
  for (const auto& [layer, x, row] : entries_) {
    const double left = width / 2 + 0.5 + x;
    const double y = line_height * (legend_rows_ - row - 0.2);
    if (layer == nullptr) {
      text += fmt::format("set label {} at {}\n", plot::quoted(figure_.legend_title + ":"),
                          at(left, y));
      continue;
    }
    std::string look = layer->style.substr(layer->style.find("with "));
    look = std::regex_replace(std::regex_replace(look, std::regex("yerrorlines"), "linespoints"),
                              std::regex("yerrorbars"), "points");
    samples += fmt::format(", \\\n  keyentry {} title {} at {}", look, plot::quoted(layer->title),
                           at(left + sample_width - 0.3, y));
  }
  return text + "plot [0:1][0:1] 2 notitle" + samples + "\n";
}

}  // namespace spikevote::plot
