// The declarations that say who a group's members are: `members`, `where`, `connect` and `delay`.

#include <fmt/format.h>

#include <algorithm>

#include "language/check/checker.hpp"

namespace spikevote::language {

void Checker::declare_members(int group, const syntax::Declaration& declaration) {
  Expression column = declaration.value;
  if (column.kind != Expression::Kind::name || column.operands.size() != 1 ||
      column.operands[0].kind != Expression::Kind::text)
    fail(column.at,
         R"(name a table and the column that has the cells' names, as in: members neurons["id"])");
  if (symbols_[group].contains("cells"))
    fail(declaration.name.at, R"(the table gives the number of cells, so leave out "cells")");
  const Name name = std::exchange(column.operands, {}).front().name;
  const int table = table_named(column, {group, group}, false);

  Group& own = program_.groups[group];
  own.names = heading({table, std::string(name.text), name.at, true});
  own.cells = static_cast<int>(program_.parameters.size());
  program_.parameters.push_back(
      {.key = own.name + ".cells", .counts_cells = true, .rows_of = table});
  symbols_[group]["cells"] = {syntax::Declaration::Kind::parameter, own.cells};
}

/// A group's synapses are made before any of its other declarations are worked out.
void Checker::wire(int group) {
  using Kind = syntax::Declaration::Kind;
  const auto find = [&](Kind kind) {
    const auto found = std::ranges::find(declarations_[group], kind, &syntax::Declaration::kind);
    return found == declarations_[group].end() ? nullptr : *found;
  };
  section_ = Section::wiring;
  out_ = &program_.constants;
  group_start_ = out_->size();
  Group& own = program_.groups[group];
  const syntax::Declaration* rule = find(Kind::connect);
  const syntax::Declaration* where = find(Kind::where);
  if (rule == nullptr && where == nullptr) return;

  own.sparse = true;
  own.wiring_at = (rule != nullptr ? rule : where)->name.at;
  if (rule != nullptr) connect(group, *rule);
  if (where != nullptr) own.where = expression(where->value, {group, group}).node;
  out_->push_back(connection(group));
}

Statement Checker::connection(int group) const {
  const Group& own = program_.groups[group];
  Rule rule = own.rule;
  rule.place = place_named(own.name + " connect");
  return {.kind = Statement::Kind::connect,
          .at = own.wiring_at,
          .group = group,
          .condition = own.where == none ? graph_.literal(1) : graph_.truth_of(own.where),
          .count = own.count,
          .rule = rule};
}

void Checker::connect(int group, const syntax::Declaration& declaration) {
  using enum Rule::Kind;
  Group& own = program_.groups[group];
  if (declaration.choice.text.empty()) {
    own.rule = {table, true};
    own.table = table_named(declaration.value, {group, group}, false);
    for (const std::size_t end : {0, 1}) {
      const auto [text, at] = declaration.columns.at(end);
      own.ends.at(end) =
          heading({own.table, std::string(text), std::max(at, declaration.value.at), true});
    }
    return;
  }
  const std::map<std::string_view, std::pair<Rule::Kind, Reach>> rules{
      {"inputs", {inputs, on::pre}},
      {"outputs", {outputs, on::cell}},
      {"pairs", {pairs, on::pre | on::cell}},
      {"each", {each, 0}}};
  const auto [kind, hidden] = rules.at(declaration.choice.text);
  own.rule = {kind, declaration.with_repeats || kind == each};
  own.count =
      plain(declaration.value,
            expression(declaration.value, {.group = group, .block = group, .hidden_cells = hidden}),
            "a number of synapses");
}

void Checker::declare_delay(int group, const syntax::Declaration& declaration) {
  section_ = Section::constant;
  out_ = &program_.constants;
  Group& own = program_.groups[group];
  own.delay_ms = time_of(declaration.value, {group, group});
  own.delay_at = declaration.name.at;
  if (graph_[own.delay_ms].is_fixed()) return;

  own.delay_steps = program_.add_variable({Variable::Kind::constant, group, "steps of the delay"});
  if (!std::exchange(own.sparse, true)) {
    own.wiring_at = own.delay_at;
    out_->insert(out_->begin() + static_cast<std::ptrdiff_t>(group_start_), connection(group));
  }
  out_->push_back({.kind = Statement::Kind::order_delays,
                   .at = own.delay_at,
                   .group = group,
                   .count = own.delay_ms});
}

}  // namespace spikevote::language
