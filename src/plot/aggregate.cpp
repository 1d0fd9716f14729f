#include "plot/aggregate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "support/portable.hpp"

namespace spikevote::plot {

Envelope::Envelope(std::size_t points, std::size_t most_stretches)
    : length_(divide_up(points, most_stretches)) {}

void Envelope::add(double x, double y) {
  stretch_.emplace_back(x, y);
  if (stretch_.size() >= length_) close_stretch();
}

void Envelope::close_stretch() {
  if (stretch_.empty()) return;
  const auto [left, right] =
      std::ranges::minmax_element(stretch_, {}, [](auto& point) { return point.first; });
  const auto [low, high] =
      std::ranges::minmax_element(stretch_, {}, [](auto& point) { return point.second; });
  for (const auto point : std::set{left, right, low, high})
    rows_.push_back({point->first, point->second});
  stretch_.clear();
}

Rows Envelope::rows() {
  close_stretch();
  return rows_;
}

// A pixel of 2, 4 or 8 cells treats odd and even ones alike.
Pixels::Pixels(std::size_t columns, std::size_t rows)
    : wide_(std::bit_ceil(divide_up<std::size_t>(columns, 512))),
      tall_(std::bit_ceil(divide_up<std::size_t>(rows, 256))),
      across_(std::max<std::size_t>(divide_up(columns, wide_), 2)),
      sums_(across_ * std::max<std::size_t>(divide_up(rows, tall_), 2)) {}

void Pixels::add(std::size_t column, std::size_t row, double value) {
  auto& [sum, count] = sums_[row / tall_ * across_ + column / wide_];
  sum += value;
  ++count;
}

Rows Pixels::image(bool means, double x_first, double x_step) const {
  const auto middle = [](std::size_t pixel, std::size_t size) {
    return (pixel + 0.5) * size - 0.5;
  };
  Rows pixels;
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    const auto [sum, count] = sums_[k];
    const double mean = count > 0 ? sum / count : missing;
    pixels.push_back({x_first + x_step * middle(k % across_, wide_), middle(k / across_, tall_),
                      means ? mean : sum});
  }
  return pixels;
}

Raster::Raster(std::size_t steps, std::size_t cells, double first_ms, double step_ms)
    : first_ms_(first_ms), step_ms_(step_ms), density_(steps, cells) {}

void Raster::add(std::size_t step, std::size_t cell, double spikes) {
  if (spikes == 0 || std::isnan(spikes)) return;
  density_.add(step, cell, std::abs(spikes));
  if (dots_.size() <= most_dots)
    dots_.push_back({first_ms_ + step * step_ms_, static_cast<double>(cell)});
}

void Raster::draw_in(Panel& panel, std::string_view colour_digits) const {
  double size = dots_.size() > 3000 ? 0.1 : 0.2;
  if (dots_.size() > 20'000) size = 0.05;
  Layer layer{
      dots_, fmt::format("using 1:2 with points pt 7 ps {} lc rgb '#{}'", size, colour_digits), ""};
  if (dots_.size() > most_dots) {
    // The square root keeps a lone spike visible beside a burst.
    layer = {density_.image(false, first_ms_, step_ms_), "using 1:2:(sqrt($3)) with image", ""};
    panel.setup +=
        fmt::format("set palette defined (0 'white', 1 '#{}')\nset cbrange [0:*]\nunset colorbox\n",
                    colour_digits);
  }
  panel.layers.insert(panel.layers.begin(), std::move(layer));
}

Rows rates_from(const std::vector<double>& before, double first_ms, double row_ms, double cell_ms) {
  const std::size_t rows = before.size() - 1;
  const auto width = static_cast<std::size_t>(
      std::max(std::min(10 * rows / (before.back() + 1), 5 / row_ms), 1.0));
  Envelope rates(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t first = row - std::min(row, width / 2);
    const std::size_t end = std::min(first + width, rows);
    rates.add(first_ms + row * row_ms,
              1000 * (before[end] - before[first]) / ((end - first) * cell_ms));
  }
  return rates.rows();
}

}  // namespace spikevote::plot
