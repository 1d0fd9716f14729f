// The expressions that read tables and events.

#include <fmt/format.h>

#include <algorithm>

#include "language/check/checker.hpp"

namespace spikevote::language {

int Checker::table_named(const Expression& text, Scope scope, bool of_events) const {
  const bool is_name = text.kind == Expression::Kind::name && text.operands.empty();
  const Symbol* found =
      is_name ? &symbol(text.name, owner(text, scope).first, text.group.text.empty()) : nullptr;
  if (found == nullptr || found->kind != syntax::Declaration::Kind::table ||
      program_.tables[found->index].holds_events != of_events)
    fail(text.at,
         of_events ? "this must be the name of some events" : "this must be a table's name");
  return found->index;
}

int Checker::heading(Heading wanted) {
  std::vector<Heading>& all = program_.headings;
  const auto meaning = [](const Heading& one) {
    return std::tie(one.table, one.text, one.holds_names, one.name);
  };
  const auto id = std::ranges::find(all, meaning(wanted), meaning) - all.begin();
  if (id == std::ssize(all)) all.push_back(std::move(wanted));
  return static_cast<int>(id);
}

NodeId Checker::index(const Expression& text, Scope scope) {
  return plain(text, expression(text, scope), "an index");
}

/// `cells` is the population whose table it may be, and which of the member's cells that is.
Checker::Typed Checker::entry(const Expression& text, int table, std::pair<int, Reach> cells,
                              Scope scope) {
  TableKey& key = program_.tables[table];
  const std::vector<Expression>& indices = text.operands;
  if (indices.empty() || indices.size() > (key.holds_events ? 2 : 3)) {
    fail(text.name.at,
         fmt::format(
             fmt::runtime(key.holds_events
                              ? "read events as {0}[cell] or {0}[sample, cell]"
                              : "read a table as {0}[row, column], or count it with rows({0})"),
             text.name.text));
  }
  const bool is_named =
      !key.holds_events && indices.size() < 3 && indices.back().kind == Expression::Kind::text;
  if (is_named && indices.size() == 1) return own_row(text, table, cells, scope);
  key.indices.emplace(indices.size(), text.at);
  if (key.holds_events) return events(text, table, scope);

  key.is_read_by_number |= !is_named;
  Node node{.op = Op::entry, .id = table, .at = text.at};
  for (const Expression& one : std::span(indices).first(indices.size() - (is_named ? 1 : 0)))
    node.operands.push_back(index(one, scope));
  if (is_named) {
    const Name column = indices.back().name;
    node.operands.push_back(graph_.add({.op = Op::heading,
                                        .id = heading({table, std::string(column.text), column.at,
                                                       compared_with_name_ == &text})}));
  }
  if (node.operands.size() == 1) node.operands.push_back(graph_.literal(0));
  return {graph_.add(node)};
}

/// `edges["weight"]`, in a group that is made from that table.
Checker::Typed Checker::own_row(const Expression& text, int table, std::pair<int, Reach> cells,
                                Scope scope) {
  const Name name = text.operands[0].name;
  const NodeId column = graph_.add(
      {.op = Op::heading,
       .id = heading({table, std::string(name.text), name.at, compared_with_name_ == &text})});
  if (program_.groups[scope.group].table == table)
    return {graph_.add({.op = Op::edge,
                        .operands = {column},
                        .id = scope.group,
                        .reach = on::member | on::network,
                        .at = text.at})};

  if (cells.second == 0) cells = {scope.group, on::cell};
  const int names = program_.groups[cells.first].names;
  if (names == none || program_.headings[names].table != table)
    fail(
        text.at,
        fmt::format(
            R"(only a group that is made from this table has a row of its own. Give the row too, as in {}[0, "{}"])",
            text.name.text, name.text));
  return {graph_.add({.op = Op::entry,
                      .operands = {graph_.leaf(Op::index, cells.second), column},
                      .id = table,
                      .at = text.at})};
}

Checker::Typed Checker::events(const Expression& text, int table, Scope scope) {
  if (section_ != Section::trial_state && section_ < Section::step)
    fail(text.at, "events happen in a trial, so a network can't be made from them");
  const NodeId sample =
      text.operands.size() == 2 ? index(text.operands[0], scope) : graph_.literal(0);
  const NodeId busy =
      graph_.add({.op = Op::busy_step, .operands = {sample, graph_.leaf(Op::steps)}, .id = table});
  return {graph_.add(
      {.op = Op::events,
       .operands = {sample, busy, graph_.make(Op::round, index(text.operands.back(), scope))},
       .id = table,
       .at = text.at})};
}

/// rows(table), samples(events) and label(events, sample).
Checker::Typed Checker::table_function(const Expression& text, Scope scope) {
  const int table = table_named(text.operands[0], scope, text.name.text != "rows");
  if (text.operands.size() == 1) return {graph_.add({.op = Op::rows, .id = table})};
  return {graph_.add({.op = Op::entry,
                      .operands = {index(text.operands[1], scope), graph_.literal(0)},
                      .id = table,
                      .at = text.at})};
}

/// `edges["Type"] == "chemical"`
Checker::Typed Checker::name_test(const Expression& text, Scope scope) {
  const bool name_is_first = text.operands[0].kind == Expression::Kind::text;
  const Name name = text.operands[name_is_first ? 0 : 1].name;
  const Expression& cell = text.operands[name_is_first ? 1 : 0];
  const std::string_view sign = text.operators[0].text;
  if (text.operands.size() > 2 || (sign != "==" && sign != "!=") ||
      cell.kind != Expression::Kind::name || cell.operands.empty() ||
      cell.operands.back().kind != Expression::Kind::text)
    fail(name.at,
         R"(a text can only be compared with a table's column, as in edges["Type"] == "chemical")");

  const Expression* outer = std::exchange(compared_with_name_, &cell);
  const NodeId found = expression(cell, scope).node;
  compared_with_name_ = outer;
  Heading wanted = program_.headings[graph_[graph_[found].operands.back()].id];
  wanted.at = name.at;
  wanted.name = name.text;
  const NodeId is_equal =
      graph_.make(Op::equal, found, graph_.add({.op = Op::heading, .id = heading(wanted)}));
  return {sign == "==" ? is_equal : graph_.make(Op::logical_not, is_equal)};
}

}  // namespace spikevote::language
