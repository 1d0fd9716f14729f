#pragma once

#include "language/ir/program.hpp"

namespace spikevote::language {

/// Hears how each name is used, in the order of the text, and then points at what is allowed but
/// seldom meant.
class Usage {
 public:
  enum class Kind : std::uint8_t { parameter, constant, state, trial_state, let };

  struct Item {
    Kind kind;
    syntax::Name name;
    std::string full_name;
    int group;
    bool is_of_synapses = false;
    bool starts_from_a_literal = false;
    bool is_read = false;  ///< By anything but its own change.
    bool is_set = false;
    std::optional<Offset> learns_at;  ///< Where it is first set under `if learning:`.
    std::optional<Offset> lost_at;    ///< Where it learns something that nothing uses.
  };

  /// Where the text is now.
  struct Place {
    int setting = none;  ///< The item whose new value this is.
    bool is_learning = false;
    bool is_measure = false;
  };

  int declare(Item item);
  void read(int item);
  void set(int item, Offset at, bool in_step);

  /// Steps follow, or the trial goes round again, so all that was set can still be used.
  void go_on();

  [[nodiscard]] std::vector<Remark> remarks(const Source& source) const;

  Place place;

 private:
  [[nodiscard]] std::string warning_for_let(const Item& let, bool is_read) const;
  [[nodiscard]] std::optional<Offset> forgotten_at(const Item& item) const;

  std::vector<Item> items_;
  std::set<int> lost_;
  bool keeps_anything_ = false;  ///< Whether a state of synapses, or any between runs, is set.
};

}  // namespace spikevote::language
