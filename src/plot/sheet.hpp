#pragma once

// Where everything lies on a figure, as gnuplot commands. Lengths are in ems of its lettering.

#include "plot/ticks.hpp"

namespace spikevote::plot {

class Sheet {
 public:
  /// Gives the figure's rulers their final labels, ranges and scales. The figure must outlive it.
  Sheet(Figure& figure, const Study& study);

  /// The commands that place a panel, its ticks and its labels.
  [[nodiscard]] std::string frame(std::size_t index) const;
  /// The commands that draw the one legend, under the panels.
  [[nodiscard]] std::string legend() const;

  double em_cm;
  double width = 0;
  double height = 0;
  std::size_t columns = 1;
  std::size_t rows = 1;
  std::string title;

 private:
  struct Margins {
    double left = 0;
    double right = 1;
    double top = 0.8;
    double bottom = 0;
  };
  struct Entry {
    const Layer* layer;  ///< Null for the legend's title.
    double x;
    int row;
  };

  void fit_margins();
  void place_legend();
  /// Of the panels in a stack, down to one of its levels.
  [[nodiscard]] double heights_above(std::size_t level) const;
  /// A panel's frame.
  [[nodiscard]] std::pair<double, double> size_of(const Panel& panel) const;
  [[nodiscard]] std::string at(double x, double y) const;
  [[nodiscard]] std::string label(const std::string& text, double x, double y, bool upright) const;

  const Figure& figure_;
  double cell_width_ = 0;
  double cell_height_ = 0;
  Margins margins_;
  std::vector<Entry> entries_;
  int legend_rows_ = 0;
};

}  // namespace spikevote::plot
