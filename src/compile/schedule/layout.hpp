#pragma once

#include "compile/plan.hpp"
#include "kernels/model/launch.hpp"

namespace spikevote::compile {

/// An array that generated code uses.
struct Buffer {
  enum class Type : std::uint8_t { floats, ints, shorts };

  [[nodiscard]] bool grows() const { return ring != none || sparse != none; }

  std::string name;
  std::size_t size = 0;  ///< In floats. If it grows, the items of one row or one synapse.
  int ring = none;       ///< It grows with the rows of this group's rings.
  int sparse = none;     ///< It grows with the synapses of this group.
  Type type = Type::floats;
};

/// The arrays of a sparse group, in the order of kernels/model/sparse.hpp.
enum class Wiring : std::uint8_t {
  row_starts,
  cuts,
  pre,
  post,
  column_starts,
  by_column,
  column_pre,
  edge_rows,
  delay_starts,
  by_delay
};

/// Where things lie in a network's memory, in floats. Arrays of a known size come first. All the
/// code for one model and shape shares one layout.
class Layout {
 public:
  Layout(const Program& held, const Shape& own_shape, std::span<const Plan* const> plans);

  /// `program` is the model's, or a plan's.
  [[nodiscard]] Buffer buffer_of(const Program& program, int variable) const;

  /// Masks, and rings of spikes, have a bit for each value.
  [[nodiscard]] bool holds_bits(int variable) const { return bits_.contains(variable); }

  /// The floats from one of a variable's rows to the next.
  [[nodiscard]] int row_size(const Program& program, int variable) const;

  /// A masked group's variable that says which synapses exist, or else `none`.
  [[nodiscard]] int mask_of(int group) const { return masks_[group]; }

  /// A GPU keeps the variables of a plastic sparse synapse side by side, with any stamp last, so
  /// that one in a column costs one trip to memory. This is their number, or else 1.
  [[nodiscard]] int fields(int group) const { return fields_[group]; }

  /// A variable's place among them, or `none` if it has an array of its own.
  [[nodiscard]] int field_of(int variable) const {
    return variable < std::ssize(field_of_) ? field_of_[variable] : none;
  }
  [[nodiscard]] Buffer records(int group) const;

  [[nodiscard]] Buffer::Type index_type(int population) const {
    return shape.cells[population] <= 0x10000 ? Buffer::Type::shorts : Buffer::Type::ints;
  }

  /// Whether a sparse synapse holds its presynaptic cell. Where that would take 32 bits, it does so
  /// only if trials go through all the synapses and read it.
  [[nodiscard]] bool holds_pre(int group) const {
    return index_type(model.groups[group].from) == Buffer::Type::shorts ||
           with_pre_.contains(group);
  }

  /// Null if nothing needs it.
  [[nodiscard]] std::optional<Buffer> wiring(int group, Wiring part) const;

  /// Finds it room, unless it has some.
  void place(const Buffer& buffer);

  /// Its offset or, if it grows, its index among the extents.
  [[nodiscard]] std::size_t place_of(const Buffer& buffer) const { return places_.at(buffer.name); }

  [[nodiscard]] std::size_t growing_buffers() const { return growing_.size(); }

  /// With `room` for so many synapses in each group, and then for so many rows in each group's
  /// rings. A last extent marks the end of the memory.
  [[nodiscard]] std::vector<generated::Extent> extents(std::span<const std::size_t> room) const;

  [[nodiscard]] generated::Extent extent_of(const Buffer& buffer,
                                            std::span<const generated::Extent> extents) const;

  /// Where a member's value lies in its variable's buffer. Masked synapses count as dense.
  [[nodiscard]] std::size_t offset_of(int variable, std::size_t member) const;

  const Program& model;
  const Shape& shape;

 private:
  void arrange_sparse_groups(std::span<const Plan* const> plans);
  void interleave(int group, bool has_stamp);
  [[nodiscard]] std::size_t padded(std::size_t size) const;

  std::vector<int> fields_;
  std::vector<int> field_of_;
  std::vector<int> masks_;
  std::set<int> bits_;
  std::set<int> with_columns_;
  std::set<int> with_pre_;
  std::set<int> with_arrivals_;
  std::map<std::string, std::size_t> places_;
  std::vector<Buffer> growing_;
  std::size_t fixed_size_ = 0;
};

/// The words that hold a bit for each of so many cells. A GPU reads them four at a time.
inline int words_for(int cells) {
  return cells <= 1024 ? (cells + 31) / 32 : (cells + 127) / 128 * 4;
}

/// A C++ name for something of the model's, unique by its number. Any text gives a harmless one.
std::string identifier(std::string_view text, int number);

}  // namespace spikevote::compile
