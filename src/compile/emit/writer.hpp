#pragma once

// What the parts of the code generator share: the text so far, and the names of things. Every
// choice has been made by now, so they only print.

#include "compile/emit/code.hpp"
#include "compile/schedule/placement.hpp"

namespace spikevote::compile {

struct Writer {
  /// The expression for an array's start.
  [[nodiscard]] std::string array(Resource resource) const {
    return placement.names.at(resource) + "()";
  }
  [[nodiscard]] std::string array(int variable) const { return array(Resource{variable}); }

  /// The start of a row of a ring, a history or dense synapses.
  [[nodiscard]] std::string row(int variable, std::string_view row) const;

  /// Such as "pre * 256", in a type that holds it.
  [[nodiscard]] std::string row_offset(int variable, std::string_view row) const;

  /// Whether an int can count a dense group's synapses.
  [[nodiscard]] bool fits_an_int(int synapses) const;

  /// Marks a truth or a count that decides where all of a GPU block's threads go.
  [[nodiscard]] std::string alike(const std::string& value) const;

  /// The value that the cell `i` has in an array, and the statement that sets it.
  [[nodiscard]] static std::string own_value(const PlacedArray& array);
  [[nodiscard]] static std::string own_store(const PlacedArray& array, std::string_view value);

  /// The name of a shared variable, which every thread holds.
  [[nodiscard]] std::string scalar(int variable) const {
    return identifier(plan.program.name_of(variable), variable);
  }

  [[nodiscard]] std::string group_name(int group) const {
    return identifier(plan.program.groups[group].name, group);
  }

  /// The arrays that say where a sparse group's synapses are.
  [[nodiscard]] std::string sparse(int group) const { return group_name(group) + "_synapses()"; }

  /// The numerics::Ring that a lagged node reads.
  [[nodiscard]] std::string ring(const Node& lagged) const;
  /// The number of a sparse group's synapses.
  [[nodiscard]] std::string count_of(int group) const;

  /// The turns that a sparse synapse has replayed, as the arguments of at() and store().
  [[nodiscard]] std::string stamp(int group, std::string_view synapse) const;

  [[nodiscard]] std::string event_list(int list) const;
  [[nodiscard]] std::string marks(int list) const;

  /// The name of the random words that are kept for a place and a population.
  [[nodiscard]] static std::string kept_words(std::pair<int, int> key);

  /// A value that the host works out.
  [[nodiscard]] std::string fixed(NodeId id) const;

  /// The same in double, as two arguments that hold the halves of its bits.
  [[nodiscard]] std::string fixed_double(NodeId id) const;

  /// Opens a loop over the block's share of a population. It ends in ");".
  void open_cells(int population);

  std::string fresh_name() { return fmt::format("x{}", ++names); }

  [[nodiscard]] int line_of(const Statement& statement) const {
    return plan.program.source->line_number(statement.at);
  }

  const Plan& plan;
  const Layout& layout;
  const Placement& placement;
  Code code;
  int names = 0;
};

// The printers, each in a file of its own.

void write_loops(Writer& writer, const Loops& loops);
void write_shared(Writer& writer, const Loop& loop);
void write_cells(Writer& writer, const Loop& loop);
void write_list(Writer& writer, const Loop& loop);
void write_post(Writer& writer, const Loop& loop);
void write_synapses(Writer& writer, const Loop& loop);
void write_gather(Writer& writer, const Loop& loop);
void write_connect(Writer& writer, const Loop& loop);

/// The member function `replay_GROUP<Listed>(recorded, list, skips)`, which catches up the rows of
/// an event list, or all. With `skips` it passes over dense rows that were silent.
void write_replay(Writer& writer, int group);

/// `struct Arrays`, which says where each array is.
void write_arrays(Writer& writer);

/// The member function `run()`, which takes a network from the host, runs it and hands it back.
void write_launch(Writer& writer);

/// Where a buffer lies in the network's memory, and its size.
std::string offset_in_memory(const Layout& layout, const Buffer& buffer);
std::string size_in_memory(const Layout& layout, const Buffer& buffer);

/// C++ for a CPU, or CUDA for a GPU, that needs only runtime_source() before it.
std::string generate(const Plan& plan, const Layout& layout, const Placement& placement);

}  // namespace spikevote::compile
