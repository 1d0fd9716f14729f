// Every reduction comes down to sums, minima and maxima over a population, or over each cell's
// synapses.

#include <fmt/format.h>

#include <cmath>

#include "language/check/builtin_functions.hpp"
#include "language/check/checker.hpp"

namespace spikevote::language {

bool Checker::is_for_each_cell(const Expression& text, int over, Scope scope) const {
  const Group& group = program_.groups[over];
  const Group& here = program_.groups[scope.group];
  if (group.kind == Group::Kind::shared)
    fail(text.group.at, fmt::format("\"{0}\" has one member. Read it as in {0}.x", group.name));
  if (text.outgoing &&
      (group.kind != Group::Kind::synapses || here.kind != Group::Kind::population))
    fail(text.group.at,
         "\"outgoing\" is for a reduction over synapses, in the population that they come from");
  if (group.kind == Group::Kind::population) return false;
  if (text.name.text == "argmax")
    fail(text.at, "argmax gives a cell's i, so it needs a population");
  if (here.kind == Group::Kind::synapses)
    fail(text.at,
         "a synapse can't reduce synapses. Let its cell do that, and read the result through pre "
         "or post");
  if (over >= connected_)
    fail(text.group.at, fmt::format("\"{}\" must be declared above this line", group.name));
  if (here.kind == Group::Kind::shared) return false;
  if ((text.outgoing ? group.from : group.to) == scope.group) return true;
  const bool other_way = (text.outgoing ? group.to : group.from) == scope.group;
  fail(text.group.at,
       fmt::format(R"("{}" goes from "{}" to "{}", so "{}" has no {} synapses of it{})", group.name,
                   program_.groups[group.from].name, program_.groups[group.to].name, here.name,
                   text.outgoing ? "outgoing" : "incoming",
                   other_way ? fmt::format(". Write \"for {}{}\"", text.outgoing ? "" : "outgoing ",
                                           group.name)
                             : ""));
}

Checker::Typed Checker::reduction(const Expression& text, Scope scope) {
  const std::string_view how = text.name.text;
  if (!is_reduction(how)) fail(text.at, "the reductions are sum, mean, min, max and argmax");
  const int over = group_named(text.group);
  const bool for_each_cell = is_for_each_cell(text, over, scope);
  const Scope inner{over, scope.block, true};
  const Typed term = expression(text.operands[0], inner);
  const NodeId condition =
      text.operands.size() > 1 ? expression(text.operands[1], inner).node : none;
  Builder::Over members{over, condition, for_each_cell, text.outgoing};
  const Builder here = builder(text.at);
  if (how == "sum")
    return {here.fold(members, Fold::sum, term.node), term.dimensions, term.fits_any};

  const NodeId number = count(members, text.at);
  const Fold extreme = how == "min" ? Fold::min : Fold::max;
  NodeId value = here.fold(members, how == "mean" ? Fold::sum : extreme, term.node);
  if (how == "mean") value = graph_.make(Op::divide, value, number);
  if (how == "argmax") {
    members.condition = graph_.both(condition, graph_.make(Op::equal, term.node, value));
    const NodeId first = here.fold(members, Fold::min, graph_.leaf(Op::index, on::cell));
    value = graph_.make(Op::select, graph_.make(Op::equal, value, value), first, value);
  }
  if (condition != none || !program_.groups[over].is_complete())
    value = graph_.make(Op::or_zero, value, number);
  return how == "argmax" ? Typed{value} : Typed{value, term.dimensions, term.fits_any};
}

NodeId Checker::count(const Builder::Over& over, Offset at) {
  const Group& group = program_.groups[over.group];
  if (over.condition != none || !group.is_complete())
    return builder(at).fold(over, Fold::sum, graph_.literal(1));
  const auto cells = [&](int population) {
    return graph_.parameter(program_.groups[population].cells);
  };
  if (group.kind == Group::Kind::population) return cells(over.group);
  if (over.for_each_cell) return cells(over.outgoing ? group.to : group.from);
  return graph_.make(Op::multiply, cells(group.from), cells(group.to));
}

}  // namespace spikevote::language
