#pragma once

// A model's expressions, once their names and units are checked. Every value is a float.

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <unordered_map>
#include <vector>

#include "language/ir/operation.hpp"
#include "language/syntax/source.hpp"

namespace spikevote::language {

/// A node's operands have lower numbers than it has.
using NodeId = int;
inline constexpr int none = -1;

enum class Fold : std::uint8_t { sum, min, max };

/// What a fold over nothing gives.
inline float identity_of(Fold fold) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  return std::array{0.0F, infinity, -infinity}.at(static_cast<int>(fold));
}

/// What a value depends on, as bits. With none of them, parameters and tables alone decide it.
using Reach = unsigned;
namespace on {
inline constexpr Reach network = 1;   ///< Its constants, or its seed and run.
inline constexpr Reach moment = 2;    ///< It can change within a phase.
inline constexpr Reach pre = 4;       ///< The presynaptic cell.
inline constexpr Reach cell = 8;      ///< The population's own cell, or the postsynaptic one.
inline constexpr Reach synapse = 16;  ///< A synapse's own variables.
inline constexpr Reach member = pre | cell | synapse;
inline constexpr Reach anything = network | moment | member;
}  // namespace on

struct Node {
  /// `none` stands for those that it lacks.
  [[nodiscard]] NodeId operand(std::size_t k) const {
    return k < operands.size() ? operands[k] : none;
  }
  [[nodiscard]] std::array<NodeId, 3> first_three() const {
    return {operand(0), operand(1), operand(2)};
  }
  [[nodiscard]] Reach members() const { return reach & on::member; }
  [[nodiscard]] bool is(Operation::Trait trait) const { return has(op, trait); }
  /// Whether parameters and tables alone decide it.
  [[nodiscard]] bool is_fixed() const { return reach == 0; }
  /// Whether it keeps its value through a phase.
  [[nodiscard]] bool is_steady() const { return (reach & on::moment) == 0; }

  Op op = Op::literal;
  boost::container::small_vector<NodeId, 6> operands;
  int id = 0;  ///< The parameter, variable, table, or place of a random number.
  Reach reach = 0;
  float value = 0;   ///< Of a literal.
  double exact = 0;  ///< The same as it was written, or as literals give it in double.
  Fold fold = Fold::sum;
  bool by_quantity = false;  ///< Whether a divisor has a dimension.
  Offset at = 0;             ///< For an index or a random number, where the text first has it.
};

/// Equal nodes are stored once, and operations on literals are carried out.
class Graph {
 public:
  /// The reference lasts only until a node is added.
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] bool is(NodeId id, float value) const {
    return nodes_[id].op == Op::literal && nodes_[id].value == value;
  }
  /// How many terms it would have if written out, up to 1,000.
  [[nodiscard]] int terms(NodeId id) const { return terms_[id]; }

  /// The operands' reach is added to the node's own.
  NodeId add(Node node);
  NodeId literal(double value);
  NodeId make(Op op, NodeId a, NodeId b = none, NodeId c = none);
  /// Either may be `none`, for no condition.
  NodeId both(NodeId a, NodeId b);
  /// 1 where a value is not 0.
  NodeId truth_of(NodeId id);
  /// The conditions that `and` joins.
  [[nodiscard]] std::vector<NodeId> conjuncts(NodeId condition) const;
  /// A value with no operands, such as Op::time.
  NodeId leaf(Op op, Reach reach = on::moment) { return add({.op = op, .reach = reach}); }
  NodeId parameter(int index) { return add({.op = Op::parameter, .id = index}); }

  /// The nodes that the roots need, with operands before their users. `none` is passed over, and
  /// so are the operands of a node at which `stops` holds.
  [[nodiscard]] std::vector<NodeId> schedule(std::vector<NodeId> roots,
                                             const std::function<bool(NodeId)>& stops = {}) const;

  /// The same operation on other operands.
  NodeId with_operands(NodeId id, const std::function<NodeId(NodeId)>& replacement);

 private:
  struct Hash {
    std::size_t operator()(const Node& node) const;
  };
  struct Same {
    bool operator()(const Node& a, const Node& b) const;
  };

  NodeId folded(const Node& node);
  NodeId simplified(const Node& node);
  NodeId with_literal(Op op, NodeId known, NodeId other);

  std::vector<Node> nodes_;
  std::vector<int> terms_;
  std::unordered_map<Node, NodeId, Hash, Same> known_;
};

}  // namespace spikevote::language
