#pragma once

#include "compile/emit/writer.hpp"

namespace spikevote::compile {

/// Writes expressions for one member, or one vector of members. Its copy serves a nested C++ block.
class Expressions {
 public:
  explicit Expressions(Writer& writer) : writer_(writer), graph_(writer.plan.program.graph) {}

  /// Readies some expressions, and names the parts that they share.
  void prepare(const std::vector<NodeId>& roots);
  /// Names their largest parts that depend on nothing outside `allowed`, so that a loop need not.
  void hoist(const std::vector<NodeId>& roots, Reach allowed);
  /// Likewise for the first few fixed values, which a GPU would read again after every store.
  void hoist_fixed(const std::vector<NodeId>& roots);
  void forget_since(const Expressions& earlier) {
    known_ = earlier.known_;
    propagators_ = earlier.propagators_;
  }
  void bind(NodeId id, std::string text) { known_[id] = {std::move(text)}; }

  [[nodiscard]] std::string number(NodeId id);
  /// As a bool or a mask.
  [[nodiscard]] std::string truth(NodeId id);
  /// An array and an index, as the arguments of at() and store().
  [[nodiscard]] std::string synapse_place(int variable) const;

  /// Likewise for a load or a ring's past, of a cell.
  [[nodiscard]] std::string cell_place(NodeId id);

  /// The random numbers of a node that draws them.
  [[nodiscard]] std::string draw(const Node& node);

  /// A reduction's term, or its fold's identity where its condition fails.
  [[nodiscard]] std::string term_of(const Statement& gather);

  // The names of the member's indices.
  std::string pre = "pre";
  std::string cell = "i";
  std::string synapse;    ///< Empty if the two cells say where it is.
  std::string edge_row;   ///< Empty if the synapse has been made.
  int population = none;  ///< If this is its loop.

 private:
  struct Text {
    std::string code;
    bool is_mask = false;
    bool is_atom = true;  ///< It needs no brackets.
  };

  [[nodiscard]] bool is_known(NodeId id) const {
    return known_.contains(id) || graph_[id].reach == 0;
  }
  Text text(NodeId id);
  Text named(const Text& value);
  std::string operand(NodeId id);
  std::string word(NodeId id);
  Text compose(NodeId id);
  Text read(NodeId id);
  Text load(NodeId id);
  Text chance(NodeId id);
  Text from_table(const Node& node);
  Text logical(const Node& node);
  Text exact(NodeId root);
  Text propagator(const Node& entry);
  Text formula(const Node& node);

  Writer& writer_;
  const Graph& graph_;
  std::map<NodeId, Text> known_;
  std::map<std::vector<NodeId>, std::string> propagators_;  ///< By their operands.
};

std::string fold_name(Fold fold);

}  // namespace spikevote::compile
