#include "compile/watch.hpp"

#include <algorithm>

#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

/// A few stretches of whole warps that cover the cells. Each is a test in the step's code.
std::vector<Watch::Piece> pieces_for(const std::vector<std::uint32_t>& cells) {
  for (int reach = 0;; reach = 2 * reach + 32) {
    std::vector<Watch::Piece> pieces;
    for (const std::uint32_t cell : cells) {
      const int first = static_cast<int>(cell) / 32 * 32;
      if (pieces.empty() || first > pieces.back().end + reach) pieces.push_back({first});
      pieces.back().end = first + 32;
    }
    if (pieces.size() <= 8) return pieces;
  }
}

}  // namespace

Watch::Watch(const Program& program, const Shape& shape, const language::Watched& watched) {
  for (const auto& [variable, members] : watched.values) {
    Values& own = values.emplace_back(Values{variable});
    if (program.group_of(variable).kind != Group::Kind::synapses) own.pieces = pieces_for(members);
    for (Piece& piece : own.pieces)
      piece.offset = std::exchange(value_width, value_width + piece.end - piece.first);
  }
  for (const int variable : watched.spikes) {
    const bool are_bits = shape.binary.contains(variable);
    spikes.push_back({variable, are_bits, spike_width});
    spike_width +=
        round_up(shape.strides[program.variables[variable].group] / (are_bits ? 32 : 1), 32);
  }
}

std::vector<int> Watch::variables() const {
  std::set<int> all;
  for (const Values& own : values) all.insert(own.variable);
  for (const Spikes& own : spikes) all.insert(own.variable);
  return {all.begin(), all.end()};
}

std::vector<int> Watch::picked() const {
  std::vector<int> all;
  for (const Values& own : values) {
    if (own.pieces.empty()) all.push_back(own.variable);
  }
  return all;
}

}  // namespace spikevote::compile
