#pragma once

#include <list>

#include "compile/engines/machine.hpp"

namespace spikevote::compile {

/// The host's copies of parts of a GPU's networks. They are mostly read one network after another,
/// so a part is fetched for many at once.
class Strips {
 public:
  explicit Strips(const Machine& machine) : machine_(machine) {}

  /// The part of the strip's first network. The strip says which others are laid out alike.
  std::span<float> fetch(Machine::Strip wanted, bool will_change);

  /// Sends any changes to the machine, and forgets the copies.
  void put_back();

 private:
  struct Copy {
    Machine::Strip strip;
    std::vector<float> values;
    bool is_changed = false;
  };

  void drop_oldest();

  const Machine& machine_;
  std::list<Copy> copies_;  ///< The one that was last used is first.
  std::size_t floats_ = 0;
};

}  // namespace spikevote::compile
