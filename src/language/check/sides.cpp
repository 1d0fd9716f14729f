// The `pre` and `post` variables and blocks of a group of synapses. They become variables and
// statements of the population on that side.

#include <fmt/format.h>

#include "language/check/checker.hpp"

namespace spikevote::language {

Checker::Scope Checker::side_scope(int synapses, syntax::Side side) const {
  const Group& group = program_.groups[synapses];
  return {.group = side == syntax::Side::pre ? group.from : group.to,
          .block = synapses,
          .synapses = synapses,
          .side = side};
}

/// Null if the name is none of these.
const Checker::Symbol* Checker::side_symbol(std::string_view prefix, std::string_view name,
                                            Scope scope) const {
  std::tuple key(scope.synapses, scope.side, name);
  if (prefix == "pre" || prefix == "post") {
    key = {scope.group, prefix == "pre" ? syntax::Side::pre : syntax::Side::post, name};
  } else if (!prefix.empty()) {
    return nullptr;
  }
  const auto found = side_symbols_.find(key);
  return found == side_symbols_.end() ? nullptr : &found->second;
}

void Checker::side_block(const syntax::Statement& text, Scope scope, NodeId guard) {
  if (kind_of(scope.group) != Group::Kind::synapses)
    fail(text.at,
         fmt::format(R"(a "{}:" block can stand only in a block of synapses)", text.name.text));
  if (guard != none && graph_[guard].members() != 0)
    fail(
        text.at,
        fmt::format(
            R"(this runs once for each cell, so it can't stand under a synapse's condition. Put the "if" under "{}:")",
            text.name.text));
  sides_to_come_.erase(&text);
  statements(
      text.body,
      side_scope(scope.group, text.name.text == "pre" ? syntax::Side::pre : syntax::Side::post),
      guard);
}

void Checker::find_side_blocks(const std::vector<syntax::Statement>& list) {
  for (const syntax::Statement& line : list) {
    if (line.kind == syntax::Statement::Kind::side) sides_to_come_.insert(&line);
    find_side_blocks(line.body);
  }
}

/// Whether a later `pre:` or `post:` block of the present block could change a value.
bool Checker::can_change_in_block(NodeId value) const {
  return !sides_to_come_.empty() && std::ranges::any_of(graph_.schedule({value}), [&](NodeId id) {
    return graph_[id].is(Operation::reads_variable) &&
           program_.variables[graph_[id].id].owner != none;
  });
}

}  // namespace spikevote::language
