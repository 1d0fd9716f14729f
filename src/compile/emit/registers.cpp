#include "compile/emit/registers.hpp"

#include <utility>

namespace spikevote::compile {

std::vector<NodeId> roots_of(const Statements& statements) {
  std::vector<NodeId> roots;
  for (const Statement& statement : statements)
    std::ranges::copy(statement.roots(), std::back_inserter(roots));
  return roots;
}

Registers::Registers(Writer& writer, int group, const Statements& statements)
    : writer_(writer),
      of_synapses_(writer.plan.program.groups[group].kind == Group::Kind::synapses) {
  const Plan& plan = writer.plan;
  const Graph& graph = plan.program.graph;
  for (const Statement& statement : statements) {
    for (const NodeId id : graph.schedule(statement.roots())) {
      const Node& node = graph[id];
      if (node.op != Op::load || node.members() != (of_synapses_ ? on::member : on::cell)) continue;
      variables.try_emplace(node.id, Needs{id, !plan.schedule.local.contains(node.id)})
          .first->second.node = id;
    }
    if (statement.kind == Statement::Kind::write_ring ||
        statement.kind == Statement::Kind::fill_ring || statement.kind == Statement::Kind::tally)
      continue;
    for (const Assignment& set : statement.sets) {
      if (plan.program.variables[set.variable].group != group) continue;
      const bool kept = !plan.schedule.local.contains(set.variable);
      const bool partly = statement.kind == Statement::Kind::assign && statement.condition != none;
      variables.try_emplace(set.variable, Needs{none, kept && partly}).first->second.stores = kept;
    }
  }
}

std::string Registers::name(int variable) const {
  return identifier(writer_.plan.program.variables[variable].name, variable) + "_";
}

void Registers::load_all_that_is_kept() {
  for (auto& [variable, needs] : variables)
    needs.loads = !writer_.plan.schedule.local.contains(variable);
}

void Registers::load(Expressions& values) const {
  load(values, [&](int variable) {
    return of_synapses_ ? fmt::format("at({})", values.synapse_place(variable))
                        : Writer::own_value(writer_.placement.of({variable}));
  });
}

void Registers::load(Expressions& values, const std::function<std::string(int)>& source) const {
  for (const auto& [variable, needs] : variables) {
    writer_.code.line(
        "auto {} = {};", name(variable),
        needs.loads
            ? source(variable)
            : fmt::format("zero_for({})", values.synapse.empty() ? values.cell : values.synapse));
    if (needs.node != none) values.bind(needs.node, name(variable));
  }
}

void Registers::assign(const Expressions& values, const Statements& statements) const {
  for_each_guarded(writer_, values, statements, [&](std::size_t k, const std::string& guard) {
    write_assignment(
        writer_, values, statements[k], [&](int variable) { return name(variable); }, guard);
  });
}

void Registers::store(const Expressions& values) const {
  for (const auto& [variable, needs] : variables) {
    if (!needs.stores) continue;
    if (of_synapses_) {
      writer_.code.line("store({}, {});", values.synapse_place(variable), name(variable));
    } else {
      writer_.code.line("{}", Writer::own_store(writer_.placement.of({variable}), name(variable)));
    }
  }
}

void write_assignment(Writer& writer, Expressions values, const Statement& statement,
                      const std::function<std::string(int)>& name, const std::string& guard) {
  std::vector<NodeId> roots;
  for (const Assignment& set : statement.sets) roots.push_back(set.value);
  values.prepare(roots);
  std::vector<std::string> texts;
  for (const auto& [variable, value] : statement.sets) {
    texts.push_back(values.number(value));
    if (!guard.empty())
      texts.back() = fmt::format("select({}, {}, {})", guard, texts.back(), name(variable));
    if (roots.size() == 1) break;
    const std::string next = writer.fresh_name();
    writer.code.line("const auto {} = {};", next, std::exchange(texts.back(), next));
  }
  for (std::size_t k = 0; k < texts.size(); ++k) {
    writer.code.line("set({}, {});  // line {}", name(statement.sets[k].variable), texts[k],
                     writer.line_of(statement));
  }
}

void for_each_guarded(Writer& writer, const Expressions& values,
                      std::span<const Statement> statements,
                      const std::function<void(std::size_t, const std::string&)>& write) {
  const auto condition = [&](std::size_t k) {
    return statements[k].kind == Statement::Kind::assign ? statements[k].condition : none;
  };
  for (std::size_t k = 0; k < statements.size();) {
    const NodeId shared = condition(k);
    const std::string guard = shared == none ? "" : writer.fresh_name();
    if (shared != none)
      writer.code.open("if (const auto {0} = {1}; any({0}))", guard,
                       Expressions(values).truth(shared));
    for (; k < statements.size() && condition(k) == shared; ++k) write(k, guard);
    if (shared != none) writer.code.close();
  }
}

}  // namespace spikevote::compile
