#include "plot/circuit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plot/report.hpp"
#include "plot/ticks.hpp"
#include "support/text.hpp"

namespace spikevote::plot {
namespace {

constexpr double lettering = 14;
constexpr double lane_height = 30;
constexpr double half_box = 24;

std::string text_at(double x, double y, const std::string& text, const char* weight = "normal") {
  return fmt::format(
      R"(<text x="{:.0f}" y="{:.0f}" font-weight="{}" stroke="white" stroke-width="4" paint-order="stroke">{}</text>)",
      x, y, weight, escaped(text));
}

std::string caption_of(const Circuit::Synapses& synapses) {
  return fmt::format("{}: {}{:.0f}", synapses.name, synapses.qualifier, synapses.count);
}

}  // namespace

std::string circuit_svg(const Circuit& circuit) {
  double box = 120;
  for (const auto& own : circuit.populations)
    box = std::max(box, 1.1 * lettering * ems_of(own.name) + 20);
  double pitch = box + 50;
  for (const auto& own : circuit.synapses)
    pitch = std::max(pitch, lettering * ems_of(caption_of(own)) + 10);
  const auto middle = [&](std::size_t population) { return pitch * (population + 0.5); };

  // Each arc has a lane of its own, and the shortest lie innermost.
  std::vector<Circuit::Synapses> arcs = circuit.synapses;
  std::ranges::stable_sort(arcs, {}, [](const auto& own) {
    return std::max(own.from, own.to) - std::min(own.from, own.to);
  });
  std::array<int, 2> lanes{};
  std::string lines;
  std::string words;
  for (const Circuit::Synapses& own : arcs) {
    const bool onwards = own.from < own.to;
    const double side = onwards ? -1 : 1;
    const int lane = ++lanes.at(onwards ? 0 : 1);
    const double spread = std::max(box / 2 - 10.0 * lane, 4.0) * (own.from == own.to ? 1 : -side);
    const double from = middle(own.from) + spread;
    const double to = middle(own.to) - spread;
    const double y = side * (half_box + lane_height * lane);
    lines += fmt::format(
        R"svg(<path d="M{:.0f} {:.0f}V{:.0f}H{:.0f}V{:.0f}" fill="none" stroke="#333" stroke-width="{}" marker-end="url(#head)"/>)svg",
        from, side * half_box, y, to, side * (half_box + 9), own.plastic ? 3 : 1);
    words += text_at((from + to) / 2, y + (onwards ? -7 : 17), caption_of(own));
  }
  for (std::size_t k = 0; k < circuit.populations.size(); ++k) {
    const auto& [name, cells] = circuit.populations[k];
    lines += fmt::format(
        R"(<rect x="{:.0f}" y="{}" width="{:.0f}" height="{}" rx="8" fill="white" stroke="#0072b2" stroke-width="2"/>)",
        middle(k) - box / 2, -half_box, box, 2 * half_box);
    words += text_at(middle(k), -3, name, "bold") +
             text_at(middle(k), 15, counted(static_cast<std::size_t>(cells), "cell"));
  }
  const double top = half_box + lane_height * lanes[0] + 24;
  const double width = pitch * circuit.populations.size();
  return fmt::format(
      R"(<svg role="img" aria-label="circuit" width="{0:.0f}" viewBox="0 {1:.0f} {0:.0f} {2:.0f}" font-size="{3}" text-anchor="middle">)"
      R"(<marker id="head" markerUnits="userSpaceOnUse" markerWidth="10" markerHeight="12" refX="1" refY="6" orient="auto">)"
      R"(<path d="M0 0L10 6L0 12z" fill="#333"/></marker>{4}{5}</svg>)",
      width, -top, top + half_box + lane_height * lanes[1] + 24, lettering, lines, words);
}

}  // namespace spikevote::plot
