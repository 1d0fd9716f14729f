#pragma once

// Which axis of a sweep goes where in a figure.

#include <optional>

#include "plot/figure.hpp"
#include "results/results.hpp"

namespace spikevote::plot {

using AxisIndex = std::optional<std::size_t>;

struct Roles {
  explicit Roles(const Study& study);

  AxisIndex x;       ///< The longest numeric axis, or failing that any.
  AxisIndex y;       ///< The next longest numeric one.
  AxisIndex series;  ///< The first that isn't numeric, other than those.
};

/// Up to `most` positions on the axis, evenly spread and with both ends.
std::vector<std::size_t> spread(const Axis& axis, std::size_t most);

/// A position on every axis, some of which a panel then varies.
struct Slice {
  [[nodiscard]] Slice at(AxisIndex axis, std::size_t position) const;

  std::vector<std::size_t> positions;
  std::string title;
};

struct Slices {
  /// The combinations of the axes that aren't `used`, thinned to at most `most`.
  Slices(const Study& study, const std::vector<AxisIndex>& used, std::size_t most);

  std::vector<Slice> all;
  std::string note;  ///< For the caption, if some are left out.
};

/// A panel's title, and how many of its networks have failed if any have. It varies the `used`
/// axes.
std::string title_with_failures(const Results& results, const Slice& slice,
                                const std::vector<AxisIndex>& used);

/// What people call an axis: `plot.labels`, or else its key's meaning and unit.
std::string label_of(const Study& study, const Axis& axis);

/// One line of a panel. A condition has the same look in every figure.
struct Series {
  Slice slice;
  std::string title;
  std::string colour;
  int symbol;
};
Series series_at(const Study& study, const Slice& slice, AxisIndex axis, std::size_t position);
/// One for each of a few positions on the axis, or a single one if there is none.
std::vector<Series> series_along(const Study& study, const Slice& slice, AxisIndex axis);
/// What heads their titles.
std::string legend_title(const Study& study, AxisIndex axis);

/// A sweep's axis as an axis of a panel.
class Scale {
 public:
  Scale(const Study& study, const Axis& axis);

  [[nodiscard]] bool numeric() const { return axis_.numeric(); }
  /// The axis's positions, from the smallest value up.
  [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
  [[nodiscard]] double at(std::size_t rank) const;
  /// Half-way from this rank to the one before. Ranks 0 and size() give the outer edges.
  [[nodiscard]] double edge(std::size_t rank) const;
  [[nodiscard]] Ruler ruler() const;

 private:
  [[nodiscard]] double value(std::size_t position) const;

  const Study& study_;
  const Axis& axis_;
  std::vector<std::size_t> order_;
  bool logarithmic_ = false;
};

/// A condition's name, or a number to four digits.
std::string value_text(const Axis& axis, std::size_t position);

}  // namespace spikevote::plot
