#pragma once

// Ways to draw more values than a figure has room for. Each lets every value count: picking every
// nth one would show a rhythm at a false frequency, or miss it.

#include "plot/figure.hpp"

namespace spikevote::plot {

/// A line through many points. Of each stretch it keeps those at which x or y is least or greatest.
class Envelope {
 public:
  explicit Envelope(std::size_t points, std::size_t most_stretches = 4000);
  void add(double x, double y);
  [[nodiscard]] Rows rows();

 private:
  void close_stretch();

  std::size_t length_;
  std::vector<std::pair<double, double>> stretch_;
  Rows rows_;
};

/// Values at the places of a grid, as an image of at most 512 by 256 pixels.
class Pixels {
 public:
  Pixels(std::size_t columns, std::size_t rows);
  void add(std::size_t column, std::size_t row, double value);
  /// A column stands at `x_first + column * x_step`. With `means`, an empty pixel has no value.
  [[nodiscard]] Rows image(bool means, double x_first = 0, double x_step = 1) const;

 private:
  std::size_t wide_;
  std::size_t tall_;
  std::size_t across_;
  std::vector<std::pair<double, double>> sums_;  ///< Of the values, and their number.
};

/// A dot for each spike or, if they are too many to tell apart, their density in shades.
class Raster {
 public:
  Raster(std::size_t steps, std::size_t cells, double first_ms, double step_ms);
  void add(std::size_t step, std::size_t cell, double spikes);
  /// Puts it under the panel's other layers.
  void draw_in(Panel& panel, std::string_view colour_digits = "333333") const;

 private:
  static constexpr std::size_t most_dots = 100'000;

  double first_ms_;
  double step_ms_;
  Rows dots_;
  Pixels density_;
};

/// A population's rate in Hz, from the spikes `before` each row and after the last. It is a moving
/// average over about ten spikes, but at most 5 ms, so that it blurs no rhythm of the gamma band.
/// `cell_ms` is the time that a row watches, times the cells.
Rows rates_from(const std::vector<double>& before, double first_ms, double row_ms, double cell_ms);

}  // namespace spikevote::plot
