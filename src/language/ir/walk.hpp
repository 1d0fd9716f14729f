#pragma once

// Two ways to go through expressions. Both remember their answers, and neither recurses, since a
// sum of 100,000 terms is as many nodes deep.

#include "language/ir/graph.hpp"

namespace spikevote::language {

/// Builds expressions anew, with some parts replaced.
class Rewriter {
 public:
  using Rule = std::function<NodeId(NodeId)>;

  /// whole(node) gives what stands for that node and all under it, or `none` to look further in.
  /// Each node that is looked into is built from its new operands, and then given to `rebuilt`.
  Rewriter(Graph& graph, Rule whole, Rule rebuilt = {})
      : graph_(graph), whole_(std::move(whole)), rebuilt_(std::move(rebuilt)) {}

  NodeId operator()(NodeId root);

 private:
  Graph& graph_;
  Rule whole_;
  Rule rebuilt_;
  std::unordered_map<NodeId, NodeId> changed_{{none, none}};
};

/// Tells which expressions have a part for which `is_wanted` holds.
class Search {
 public:
  using Test = std::function<bool(NodeId)>;

  /// It doesn't look under a node for which `stops` holds.
  Search(const Graph& graph, Test is_wanted, Test stops = {})
      : graph_(graph), is_wanted_(std::move(is_wanted)), stops_(std::move(stops)) {}

  bool operator()(NodeId root);

 private:
  const Graph& graph_;
  Test is_wanted_;
  Test stops_;
  std::unordered_map<NodeId, bool> found_{{none, false}};
};

}  // namespace spikevote::language
