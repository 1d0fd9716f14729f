#include "language/ir/walk.hpp"

#include <algorithm>

namespace spikevote::language {

NodeId Rewriter::operator()(NodeId root) {
  const auto is_settled = [&](NodeId id) {
    if (changed_.contains(id)) return true;
    const NodeId replacement = whole_ ? whole_(id) : none;
    if (replacement != none) changed_[id] = replacement;
    return replacement != none;
  };
  for (const NodeId id : graph_.schedule({root}, is_settled)) {
    if (changed_.contains(id)) continue;
    const NodeId anew =
        graph_.with_operands(id, [&](NodeId operand) { return changed_.at(operand); });
    changed_[id] = rebuilt_ ? rebuilt_(anew) : anew;
  }
  return changed_.at(root);
}

bool Search::operator()(NodeId root) {
  if (const auto known = found_.find(root); known != found_.end()) return known->second;
  const auto is_settled = [&](NodeId id) {
    if (found_.contains(id)) return true;
    const bool wanted = is_wanted_(id);
    if (wanted || (stops_ && stops_(id))) found_[id] = wanted;
    return found_.contains(id);
  };
  for (const NodeId id : graph_.schedule({root}, is_settled)) {
    if (found_.contains(id)) continue;
    const bool under = std::ranges::any_of(graph_[id].operands,
                                           [&](NodeId operand) { return found_.at(operand); });
    found_[id] = under;
  }
  return found_.at(root);
}

}  // namespace spikevote::language
