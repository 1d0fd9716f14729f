#pragma once

#include "plot/figure.hpp"
#include "results/results.hpp"

namespace spikevote::plot {

std::string escaped(const std::string& text);

/// One self-contained page. It embeds the PNG files of `figures`, which are in `images`.
std::string report_html(const Results& results, const std::filesystem::path& folder,
                        const std::vector<Figure>& figures, const std::filesystem::path& images);

/// The final measures of all points, or of the best if there are many, as a header and rows.
struct PointTable {
  explicit PointTable(const Results& results);

  bool ranked = false;
  std::string selection;  ///< Such as "The best 10 of 40 points". Empty if it has all.
  std::vector<std::size_t> points;
  std::vector<std::vector<std::string>> rows;

 private:
  void choose_points(const Results& results);
};

}  // namespace spikevote::plot
