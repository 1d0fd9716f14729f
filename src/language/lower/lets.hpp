#pragma once

// Lets a lowering see through `let`s, so that naming a part of an equation changes nothing.
//
//     let leak = g * v
//     g = 0
//     v' = -leak / tau       is seen as      v' = -(g as it was) * v / tau

#include <set>

#include "language/ir/program.hpp"

namespace spikevote::language {

class Lets {
 public:
  explicit Lets(Program& program) : program_(program), graph_(program.graph) {}

  /// Call it for each statement in the order of the text, once that has been lowered.
  void pass(const Statement& statement);

  /// The expressions with their lets written out, where those read one of the variables or the
  /// time, or never change. A let that has the old value of a variable holds still.
  std::vector<NodeId> written_out(std::vector<NodeId> roots, const std::set<int>& variables,
                                  Offset at);
  /// Whether a value can be only 1 or 0.
  [[nodiscard]] bool is_truth(NodeId id) const;

  /// Makes each let keep the values as they were. Call it last.
  void finish();

 private:
  struct Let {
    NodeId value;
    int moment;
    std::map<NodeId, int> kept;  ///< Temporaries, by the node whose value they keep.
  };

  [[nodiscard]] bool is_let(NodeId id) const {
    return graph_[id].op == Op::load && lets_.contains(graph_[id].id);
  }
  [[nodiscard]] bool has_changed(NodeId id, const Let& since) const;
  std::set<int> lets_under(std::vector<NodeId> roots, Offset at);
  NodeId as_it_was(NodeId id, int let);

  Program& program_;
  Graph& graph_;
  std::map<int, Let> lets_;
  std::map<int, int> last_written_;
  int moment_ = 0;
  std::size_t nodes_searched_ = 0;
};

}  // namespace spikevote::language
