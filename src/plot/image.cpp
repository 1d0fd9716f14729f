#include "plot/image.hpp"

#include <fmt/format.h>

#include "support/portable.hpp"

namespace spikevote::plot {

Panel image_of(const Eigen::Ref<const RowMajor>& matrix, std::string x_label, std::string y_label,
               Ruler colours) {
  const auto tall = divide_up<Eigen::Index>(matrix.rows(), 256);
  const auto wide = divide_up<Eigen::Index>(matrix.cols(), 256);
  const bool one_line = matrix.rows() == 1 || matrix.cols() == 1;  // An image needs two of each.
  Rows pixels;
  for (Eigen::Index i = 0; i < matrix.rows(); i += tall) {
    for (Eigen::Index j = 0; j < matrix.cols(); j += wide) {
      const double mean =
          matrix.block(i, j, std::min(tall, matrix.rows() - i), std::min(wide, matrix.cols() - j))
              .mean();
      pixels.push_back({static_cast<double>(2 * j + wide - 1) / 2,
                        static_cast<double>(2 * i + tall - 1) / 2,
                        std::isfinite(mean) ? mean : missing});
      colours.add(mean);
    }
  }
  const std::string style =
      one_line ? fmt::format("using 1:2:({}):({}):3 with boxxyerror fs solid lc palette",
                             0.5 * static_cast<double>(wide), 0.5 * static_cast<double>(tall))
               : "using 1:2:3 with image";
  return {.x = counting_ruler(std::move(x_label), static_cast<double>(matrix.cols())),
          .y = counting_ruler(std::move(y_label), static_cast<double>(matrix.rows())),
          .colours = std::move(colours),
          .layers = {{pixels, style, ""}}};
}

void share_colours(std::vector<Panel>& panels) {
  Ruler all;
  for (const Panel& panel : panels) {
    if (!panel.colours) continue;
    for (const double value :
         {panel.colours->low, panel.colours->high, panel.colours->lowest_positive})
      all.add(value);
  }
  const bool both_signs = all.low < 0 && all.high > 0;
  if (both_signs) {
    all.add(-all.low);
    all.add(-all.high);
  }
  for (Panel& panel : panels) {
    if (!panel.colours) continue;
    Ruler& colours = *panel.colours;
    for (const double value : {all.low, all.high, all.lowest_positive}) colours.add(value);
    panel.setup += both_signs ? diverging_palette : sequential_palette;
  }
}

}  // namespace spikevote::plot
