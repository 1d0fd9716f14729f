#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spikevote::plot {

using Rows = std::vector<std::vector<double>>;

/// One data set of a panel.
struct Layer {
  Rows rows;
  std::string style;  ///< What follows the data in gnuplot's plot command.
  std::string title;  ///< Plain text for the key, or empty.
};

struct Panel {
  std::string title;  ///< Plain text, like the labels.
  std::string x_label;
  std::string y_label;
  std::string setup;  ///< gnuplot commands.
  std::vector<Layer> layers;
};

struct Figure {
  std::string name;  ///< Of its files. It never holds users' text.
  std::string caption;
  std::vector<Panel> panels;
};

struct Page {
  std::string title;
  double panel_width_cm = 0;
  double panel_height_cm = 0;
};

/// Writes NAME.gp, which holds the data and draws NAME.png and NAME.pdf in its own folder.
void write_script(const Figure& figure, const Page& page, const std::filesystem::path& folder);

/// Text as a gnuplot string in which nothing has a meaning.
std::string quoted(std::string_view text);

/// A style's colour clause, from Okabe and Ito's palette for colour-blind readers.
std::string colour(std::size_t index);

/// Palettes, safe for colour-blind readers too: viridis, and blue through white to red.
inline constexpr const char* sequential_palette =
    "set palette defined (0 '#440154', 1 '#46327e', 2 '#365c8d', 3 '#277f8e', 4 '#1fa187', "
    "5 '#4ac16d', 6 '#a0da39', 7 '#fde725')\n";
inline constexpr const char* diverging_palette =
    "set palette defined (0 '#2166ac', 1 '#92c5de', 2 '#f7f7f7', 3 '#f4a582', 4 '#b2182b')\n";

inline constexpr const char* colour_bar_style = "set style fill solid 1 border\nset rmargin 5\n";

/// Such as "error (rad)". A unit of "1" is left out.
std::string with_unit(std::string_view meaning, std::string_view unit);

/// A command that sets an axis to show [low, high], which may be empty or not finite.
std::string set_range(std::string_view axis, double low, double high, double margin = 0);

/// A command that labels positions 0, 1, 2 ... of an axis.
std::string set_named_tics(std::string_view axis, const std::vector<std::string>& names);

}  // namespace spikevote::plot
