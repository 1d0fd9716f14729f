#pragma once

// Where the values of a watched step lie in the window that kernels/model/watch.hpp fills.

#include <vector>

#include "compile/shape.hpp"

namespace spikevote::compile {

struct Watch {
  /// Some neighbouring cells, whose values lie side by side in a row.
  struct Piece {
    int first;
    int end;
    std::size_t offset;
  };
  struct Values {
    int variable;
    std::vector<Piece> pieces;  ///< Synapses have none. They are picked one by one, after the rest.
  };
  struct Spikes {
    int variable;
    bool are_bits;
    std::size_t offset;
  };

  Watch() = default;
  Watch(const Program& program, const Shape& shape, const language::Watched& watched);

  [[nodiscard]] std::vector<int> variables() const;
  /// Those of synapses.
  [[nodiscard]] std::vector<int> picked() const;

  std::vector<Values> values;
  std::size_t value_width = 0;  ///< Without the synapses.
  std::vector<Spikes> spikes;
  std::size_t spike_width = 0;
};

}  // namespace spikevote::compile
