#pragma once

#include <set>

#include "compile/names.hpp"
#include "compile/target.hpp"
#include "language/point.hpp"

namespace spikevote::compile {

/// All that the code for a sweep point depends on, besides its model: the sizes, the team, and the
/// form in which things are held. Points of one shape share their code.
struct Shape {
  Shape(const language::ModelPoint& point, Target machine, Demand demand, Options chosen);

  [[nodiscard]] std::string key() const;

  /// The cells of a population that each block has room for.
  [[nodiscard]] int share(int population) const;

  Target target;
  Options options;
  Team team;
  std::string reason;  ///< For the team.

  // By group.
  std::vector<int> cells;  ///< 1 for anything but a population.
  std::vector<int>
      strides;  ///< The floats from one row of a ring or of dense synapses to the next.

  /// The usual lengths of a sparse group's rows within one block, and of its columns.
  struct Lengths {
    int row = 0;
    int column = 0;
    int parts = 1;  ///< That a block's share of a row is cut into. See kernels/model/sparse.hpp.
    int delay_rows = 0;  ///< That its own delays are likely to need.
  };
  std::vector<Lengths> lengths;

  std::set<int> masked;  ///< Groups with a `where` that are held as a full matrix and a mask.
  std::set<int> binary;  ///< Variables of cells that are only ever 0 or 1.
};

struct TeamChoice {
  Team team;
  std::string reason;
};

TeamChoice choose_team(const language::ModelPoint& point, Target target, Demand demand);

}  // namespace spikevote::compile
