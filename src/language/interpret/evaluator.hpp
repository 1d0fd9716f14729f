#pragma once

// The interpreter's expressions: each node in turn, for a few hundred members at a time.

#include <algorithm>
#include "language/ir/setting.hpp"
#include "numerics/philox.hpp"

namespace spikevote::language {

/// All that an expression can read.
struct World {
  const Program& program;
  const Setting* setting;
  std::vector<std::vector<float>> variables;
  numerics::Stream stream{};
  numerics::Stream frozen_stream{};
  bool learning = false;
  float trial_number = 0;
  int steps = 0;
  int passes = 0;
  bool has_old_wiring = false;
};

/// A member of a group. A population's has only `post`.
struct Synapse {
  auto operator<=>(const Synapse&) const = default;

  int pre = 0;
  int post = 0;
  int repeat = 0;
  int edge_row = 0;
};

/// Consecutive members of a group.
struct Members {
  static constexpr std::size_t most = 256;

  std::size_t first = 0;
  std::size_t count = 1;
  std::array<Synapse, most> all{};
};

/// Folds in the order that every back end follows: item k goes to partial result k % 32, and then
/// the upper half of those is folded onto the lower, until one is left.
float fold_in_order(Fold how, std::span<const float> items);
float fold_pair(Fold how, float a, float b);

class Evaluator {
 public:
  Evaluator(const Graph& graph, const std::vector<NodeId>& roots);

  /// Evaluates what is the same for all members. Call it first.
  void begin(const World& world) {
    members_.count = 1;
    members_.all[0] = {};
    evaluate(world, members_, false);
  }

  /// Evaluates the members member_at(0) ... member_at(count - 1), and calls action(k, member,
  /// value) for each, where value(root) is its own.
  template <class MemberAt, class Action>
  void for_each(const World& world, std::size_t count, MemberAt member_at, Action action) {
    for (members_.first = 0; members_.first < count; members_.first += members_.count) {
      members_.count = std::min(Members::most, count - members_.first);
      for (std::size_t k = 0; k < members_.count; ++k)
        members_.all[k] = member_at(members_.first + k);
      evaluate(world, members_, true);
      for (std::size_t k = 0; k < members_.count; ++k)
        action(members_.first + k, members_.all[k],
               [&](std::size_t root) { return value(root, k); });
    }
  }
  /// Evaluates one member.
  const Evaluator& of(const World& world, Synapse member) {
    for_each(world, 1, [&](std::size_t /*k*/) { return member; }, [](auto... /*unused*/) {});
    return *this;
  }
  /// A root's value for one of those members.
  [[nodiscard]] float value(std::size_t root, std::size_t member = 0) const {
    return at(roots_[root], member);
  }

 private:
  struct Column {
    Node node;  ///< Its operands are columns, unless it is Op::exact.
    std::vector<float> values;
  };

  void evaluate(const World& world, const Members& members, bool varying);
  [[nodiscard]] float at(int column, std::size_t member) const {
    if (column == none) return 1;
    const std::vector<float>& values = columns_[column].values;
    return values[values.size() == 1 ? 0 : member];
  }
  [[nodiscard]] float read(const Node& node, const World& world, const Members& members,
                           std::size_t k) const;

  [[nodiscard]] float draw(const Node& node, const World& world, std::size_t k) const;

  Members members_;
  std::vector<Column> columns_;
  std::vector<int> roots_;  ///< A root that is `none` has the value 1.
};

}  // namespace spikevote::language
