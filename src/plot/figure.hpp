#pragma once

#include <cmath>
#include <limits>

#include "study/study.hpp"

namespace spikevote::plot {

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();
using Rows = std::vector<std::vector<double>>;

/// One data set of a panel.
struct Layer {
  Rows rows;
  std::string style;  ///< What follows the data in gnuplot's plot command.
  std::string title;  ///< Plain text for the figure's legend, or empty.
};

/// An axis of a panel, or its colour bar.
struct Ruler {
  /// Widens it to show a value.
  void add(double value) {
    if (!std::isfinite(value)) return;
    low = std::fmin(low, value);
    high = std::fmax(high, value);
    if (value > 0) lowest_positive = std::fmin(lowest_positive, value);
  }

  std::string name;   ///< By which `plot.labels`, `limits` and `scales` know it.
  std::string label;  ///< Plain text.
  double low = missing;
  double high = missing;
  double margin = 0;  ///< Beyond each end, as a share of its length.
  bool logarithmic = false;
  bool whole = false;              ///< Only whole numbers mean anything on it.
  std::vector<std::string> names;  ///< If there are any, they label 0, 1, 2 and so on.
  double lowest_positive = missing;
};

/// For so many things, counted from 0.
inline Ruler counting_ruler(std::string label, double count) {
  return {.label = std::move(label), .low = -0.5, .high = count - 0.5, .whole = true};
}

inline Ruler trials_ruler() {
  return {.name = "learning_trials", .label = "learning trials", .whole = true};
}
inline Ruler time_ruler(double end_ms) { return {"time_ms", "time (ms)", 0, end_ms}; }

struct Panel {
  /// Adds a layer, and widens the axes to show it.
  void show(Layer layer) {
    for (const auto& row : layer.rows) {
      x.add(row[0]);
      y.add(row[1]);
    }
    layers.push_back(std::move(layer));
  }

  std::string title;  ///< Plain text.
  Ruler x;
  Ruler y;
  std::optional<Ruler> colours;
  std::string setup;  ///< gnuplot commands.
  std::vector<Layer> layers;
  bool square = false;
  double height = 1;  ///< Beside those of the others in its stack.
};

struct Figure {
  std::string name;  ///< Of its files. Of users' text it holds only a model's names.
  std::string caption;
  std::vector<Panel> panels;
  std::string legend_title;
  std::size_t stack = 1;  ///< So many panels in a row lie above each other, on one x axis.
};

/// Writes NAME.gp, which holds the data, and draws the figure's files in its own folder.
void write_script(Figure figure, const Study& study, const std::filesystem::path& folder);
/// ".png" and the others that the study asks for.
std::vector<std::string> image_extensions(const Study& study);
std::string title_of(const Study& study);

/// Text as a gnuplot string in which nothing has a meaning.
std::string quoted(std::string_view text);

/// A style's colour clause, from Okabe and Ito's palette for colour-blind readers.
std::string colour(std::size_t index);
/// The same as its six hexadecimal digits.
const char* colour_digits(std::size_t index);
/// The same for one of some ordered things, from viridis.
std::string shade(std::size_t rank, std::size_t count);
inline constexpr const char* ink = "lc rgb '#333333'";

/// Palettes, safe for colour-blind readers too: viridis, and blue through white to red.
inline constexpr const char* sequential_palette =
    "set palette defined (0 '#440154', 1 '#46327e', 2 '#365c8d', 3 '#277f8e', 4 '#1fa187', "
    "5 '#4ac16d', 6 '#a0da39', 7 '#fde725')\n";
inline constexpr const char* diverging_palette =
    "set palette defined (0 '#2166ac', 1 '#92c5de', 2 '#f7f7f7', 3 '#f4a582', 4 '#b2182b')\n";

/// Such as "error (rad)". A unit of "1" is left out.
std::string with_unit(std::string_view meaning, std::string_view unit);

}  // namespace spikevote::plot
