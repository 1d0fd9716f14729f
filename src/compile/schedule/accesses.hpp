#pragma once

// What a loop reads and writes, and which threads do so. The order of loops, their barriers and the
// homes of arrays all follow from this.

#include "compile/plan.hpp"

namespace spikevote::compile {

struct Resource {
  enum class Kind : std::uint8_t {
    variable,
    marks,  ///< These two are an event list's.
    list,
    stamps,  ///< How far a group's dense tiles, or its sparse synapses, have been replayed.
    wiring,  ///< Of a sparse group.
    claims,  ///< The table by which a flat loop orders its sums.
    mail,    ///< Where the spikes of a ring are posted.
  };

  auto operator<=>(const Resource&) const = default;

  int index;
  Kind kind = Kind::variable;
};

struct Access {
  bool operator==(const Access&) const = default;

  void add(Access other) { *this = {std::max(read, other.read), std::max(write, other.write)}; }
  [[nodiscard]] Scope widest() const { return std::max(read, write); }

  Scope read = Scope::nobody;
  Scope write = Scope::nobody;
};

struct Accesses : std::map<Resource, Access> {
  void add(const Accesses& other) {
    for (const auto& [resource, access] : other) (*this)[resource].add(access);
  }

  /// The threads that must meet between the two. Scope::thread means that only their order matters,
  /// and Scope::nobody that they are independent.
  [[nodiscard]] Scope clash_with(const Accesses& other) const;
};

/// Whether each of a CPU's threads takes a part of every column that the loop visits. Otherwise a
/// sparse column is left to the block that has its cell.
bool shares_columns(const Plan& plan, const Loop& loop);

/// Of a construct of control, only those of its condition and its count.
Accesses accesses_of(const Plan& plan, const Loop& loop);

/// With all that is within them.
Accesses accesses_of(const Plan& plan, std::span<const Loop> loops);

}  // namespace spikevote::compile
