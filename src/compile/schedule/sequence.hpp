#pragma once

#include "compile/schedule/accesses.hpp"

namespace spikevote::compile {

/// Puts loops in an order that needs few barriers, and merges those that can be one. A loop moves
/// only past those that it is independent of.
///
/// The loops are kept in phases, where a phase is what can run between two barriers. All that has
/// to do with events goes into the earliest phase that it can, so that the lists of a step are made
/// together, and their synapses are visited together. The rest stays in the order of the text.
class Sequence {
 public:
  explicit Sequence(const Plan& plan) : plan_(plan) {}

  void add_early(Loop loop);
  void add(Loop loop);

  /// Whether the last loop goes over all the synapses of this group.
  [[nodiscard]] bool ends_with_sweep(int group) const;

  Loops take();

 private:
  struct Entry {
    Loop loop;
    Accesses accesses;
    bool is_fence = false;  ///< Nothing moves past it.
    bool is_early = false;  ///< Some of it was added early.
    bool is_late = false;   ///< Some of it was not.
    int phase = 0;
  };

  /// The last entry that one must follow, and the phase that it then needs.
  struct Bound {
    int entry = none;
    int phase = 0;
  };

  [[nodiscard]] Entry entry_for(Loop loop) const;
  [[nodiscard]] Bound bound_of(const Entry& entry, int leaving_out = none) const;
  [[nodiscard]] bool can_merge(const Entry& earlier, const Entry& later) const;
  static bool depends(const Entry& later, const Entry& earlier);
  static void merge(Entry& earlier, Entry later);
  bool merge_with_last_like_it(Entry& entry);
  void append(Entry entry);
  void bring_together(const std::function<bool(const Entry&)>& is_one);

  const Plan& plan_;
  std::vector<Entry> entries_;
};

}  // namespace spikevote::compile
