#pragma once

#include "compile/plan.hpp"
#include "kernels/model/launch.hpp"

namespace spikevote::compile {

/// An array of floats or ints that generated code uses.
struct Buffer {
  std::string name;
  std::size_t size = 0;  ///< If it grows, of one row or one synapse.
  int ring = none;       ///< It grows with the rows of this variable.
  int sparse = none;     ///< It grows with the synapses of this group.
  bool holds_ints = false;

  [[nodiscard]] bool grows() const { return ring != none || sparse != none; }
};

/// Where things lie in a network's memory, in floats. Arrays of a known size come first. All the
/// code for one model, sizes and target shares one layout.
class Layout {
 public:
  Layout(const Program& model, const language::Setting& setting, Target target);

  /// The floats from one row of a ring or of dense synapses to the next.
  [[nodiscard]] int stride(int group) const { return strides_[group]; }
  /// `program` is the model's, or a plan's.
  [[nodiscard]] Buffer buffer_of(const Program& program, int variable) const;
  /// A GPU keeps the variables of a plastic sparse synapse side by side, and its stamp last, so
  /// that one in a column costs one trip to memory. This is their number, or 1 for any other group.
  [[nodiscard]] int fields(int group) const { return fields_[group]; }
  /// A variable's place among them, or `none` if it has an array of its own.
  [[nodiscard]] int field_of(int variable) const {
    return variable < std::ssize(field_of_) ? field_of_[variable] : none;
  }
  [[nodiscard]] Buffer records(int group) const;
  [[nodiscard]] Buffer sparse_buffer(int group, const std::string& part) const;

  /// Finds it room, unless it has some. Returns its offset or, if it grows, its index among the
  /// extents.
  std::size_t place(const Buffer& buffer);
  [[nodiscard]] std::size_t place_of(const Buffer& buffer) const { return places_.at(buffer.name); }

  /// With `room` for so many synapses in each group. A last extent marks the end of the memory.
  [[nodiscard]] std::vector<generated::Extent> extents(const language::Setting& setting,
                                                       std::span<const std::size_t> room) const;

  /// Where a buffer lies.
  [[nodiscard]] generated::Extent extent_of(const Buffer& buffer,
                                            std::span<const generated::Extent> extents) const;
  [[nodiscard]] generated::Extent extent_of(int variable,
                                            std::span<const generated::Extent> extents) const {
    if (model_.variables[variable].kind == Variable::Kind::absent) return {};
    return extent_of(buffer_of(model_, variable), extents);
  }
  /// Where a member's value lies in its variable's buffer. Members are in the order of
  /// language::Simulation.
  [[nodiscard]] std::size_t offset_of(int variable, std::size_t member) const;
  /// Calls copy(offset, count) for each run of the values in a buffer of `size` floats, in that
  /// order. `counts` has the number of synapses in each sparse group.
  void for_each_run(int variable, std::size_t size, std::span<const std::size_t> counts,
                    const std::function<void(std::size_t, std::size_t)>& copy) const;
  [[nodiscard]] const Program& model() const { return model_; }

 private:
  void interleave(int group);
  [[nodiscard]] int cells(int population) const { return cells_[population]; }

  const Program& model_;
  std::vector<int> cells_;
  std::vector<int> strides_;
  std::vector<int> fields_;
  std::vector<int> field_of_;
  std::map<std::string, std::size_t> places_;
  std::vector<Buffer> growing_;
  std::size_t fixed_size_ = 0;
};

/// A C++ name for something of the model's, unique by its number. Any text gives a harmless one.
std::string identifier(std::string_view text, int number);

}  // namespace spikevote::compile
