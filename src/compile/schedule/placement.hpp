#pragma once

// Where a plan's values live while it runs.

#include "compile/schedule/accesses.hpp"
#include "compile/schedule/layout.hpp"

namespace spikevote::compile {

enum class Home : std::uint8_t {
  memory,     ///< The network's.
  common,     ///< That of one network for all of a point, so that it stays in the cache.
  chip,       ///< A block's shared memory, which has only its own share of a population.
  registers,  ///< Each thread has its own cells' values.
  flags,      ///< The same, as the bits of one register.
  lane,       ///< A local array of the lane.
};

struct PlacedArray {
  /// Whether the network's memory is out of date while the code runs.
  [[nodiscard]] bool is_copy() const { return home > Home::common; }

  Buffer buffer;
  int variable = none;    ///< Of those that share a buffer, a state if there is one.
  int population = none;  ///< If it has one value for each cell.
  Access access;
  Access in_step;
  double uses = 0;              ///< How often a step's loops read or write it.
  bool for_each_block = false;  ///< Every block has one of its own.
  Home home = Home::memory;
  std::size_t chip_offset = 0;
  std::size_t chip_room =
      0;  ///< A ring of sums to come is on the chip if its rows turn out to fit this.
  std::optional<Buffer> backup;  ///< Where a test keeps a state that it changes in memory.
};

/// A float that the host works out from a node of the plan's graph, half of a double, or a part of
/// the code of a formula.
struct FixedValue {
  enum class Part : std::uint8_t { whole, high_bits, low_bits, code };

  auto operator<=>(const FixedValue&) const = default;

  NodeId node;
  Part part = Part::whole;
  int place = 0;  ///< In the code of all the formulas.
};

struct Placement {
  /// The events that a large population's list has room for on the chip. The rest overflow.
  static constexpr int near_events = 252;
  static constexpr int claims = 8192;

  /// Adds the arrays that need room in a network's memory to the layout.
  Placement(const Plan& plan, Layout& layout);

  [[nodiscard]] const PlacedArray& of(Resource resource) const {
    return arrays.at(names.at(resource));
  }

  [[nodiscard]] std::size_t extents_offset() const { return (fixed_slots.size() + 1) / 2 * 2; }

  std::map<std::string, PlacedArray> arrays;
  std::map<Resource, std::string> names;
  std::map<int, std::string> overflows;  ///< By event list.
  std::set<int> sparse_groups;
  std::map<int, bool> scalars;  ///< Shared variables, and whether each is written.

  /// Random numbers come four steps at a time. These are kept, by their place in the text and their
  /// population, in so many slots.
  std::map<std::pair<int, int>, int> kept_words;

  /// Where that would take too much room, a chance keeps only their first bytes. This has its node.
  std::map<std::pair<int, int>, NodeId> kept_bytes;

  /// On a GPU, a chance that parameters decide keeps only its outcomes. This has its node too.
  std::map<std::pair<int, int>, NodeId> kept_outcomes;

  std::map<FixedValue, std::size_t> fixed_slots;  ///< In Launch::parameters.
  bool fixed_on_chip = false;
  std::size_t extents_on_chip = 0;  ///< The offsets of so many follow those values.
  bool inlines_step = false;
  std::size_t chip_floats = 0;
  int blocks_at_once = 1;  ///< That a multiprocessor should have registers for.
};

/// The cells of a population that one thread has, or the vectors of them.
int slots_of(const Plan& plan, int population);

}  // namespace spikevote::compile
