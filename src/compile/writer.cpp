#include "compile/writer.hpp"

#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

/// The pieces of code for one model share a layout, in which their own arrays must differ.
std::string own_to(const Plan& plan, const std::string& name) {
  return name + std::array{"_m", "", "_t", "_a", "_rl", "_rt"}.at(static_cast<int>(plan.purpose));
}

}  // namespace

std::string Writer::array(const Buffer& buffer, unsigned how, int variable) {
  Used& use = used.try_emplace(buffer.name, Used{buffer}).first->second;
  // Of the variables that share records, a state is the one that a test must put back.
  if (variable != none &&
      (use.variable == none || plan.program.variables[variable].kind == Variable::Kind::state))
    use.variable = variable;
  use.written = use.written || (how & (Accesses::writes_own | Accesses::writes_across)) != 0;
  use.across = use.across || (in_step && how >= Accesses::reads_across);
  use.in_step = use.in_step || in_step;
  accesses.arrays[buffer.name] |= how;
  return buffer.name + "()";
}

std::string Writer::array(int variable, unsigned how) {
  Buffer buffer = layout.buffer_of(plan.program, variable);
  if (plan.history_rows.contains(variable))
    buffer.size = round_up<std::size_t>(buffer.size * plan.history_rows.at(variable), 32);
  if (variable >= plan.model_variables) buffer.name = own_to(plan, buffer.name);
  return array(buffer, how, variable);
}

std::string Writer::scratch_ints(const std::string& name, std::size_t size, unsigned how) {
  return array({own_to(plan, name), round_up<std::size_t>(size, 32), none, none, true}, how);
}

std::string Writer::tile_stamps(int group, std::size_t tiles) {
  return scratch_ints(identifier(plan.program.groups[group].name, group) + "_stamps", tiles,
                      Accesses::writes_across);
}

std::string Writer::stamp(int group, std::string_view synapse) {
  return fmt::format("reinterpret_cast<int*>({})[{} * {}LL + {}]",
                     array(layout.records(group), Accesses::writes_across), synapse,
                     layout.fields(group), layout.fields(group) - 1);
}

std::string Writer::event_list(int list, unsigned how) {
  const int population = plan.lists[list].population;
  return scratch_ints(identifier(plan.program.groups[population].name, list) + "_events",
                      plan.cells(population) + generated::first_event, how);
}

std::string Writer::sparse(int group, unsigned how) {
  sparse_groups.insert(group);
  for (const char* part : {"row_starts", "pre", "post", "column_starts", "by_column", "column_pre"})
    array(layout.sparse_buffer(group, part), how);
  return identifier(plan.program.groups[group].name, group) + "_synapses()";
}

std::string Writer::kept_words(int place, int population) {
  if (!in_step || population == none || !plan.options.hoist) return "";
  const int count =
      divide_up(plan.cells(population), plan.target.gpu ? plan.threads : plan.target.width);
  const std::string name = fmt::format("words_{:x}_{}", static_cast<unsigned>(place), population);
  if (count > (plan.target.gpu ? 1 : 256) || (std::ssize(kept) >= 4 && !kept.contains(name)))
    return "";
  kept[name] = count;
  return fmt::format(", &{}[{}]", name, plan.target.gpu ? "0" : "i.first / warp_width");
}

std::string Writer::scalar(int variable, bool writes) {
  scalars[variable] = scalars[variable] || writes;
  return identifier(plan.program.name_of(variable), variable);
}

std::size_t Writer::slot_of(FixedValue value) {
  const auto [slot, is_new] = fixed_slots.try_emplace(value, fixed_values.size());
  if (is_new) fixed_values.push_back(value);
  return slot->second;
}

std::string Writer::fixed_double(NodeId id) {
  const std::size_t low = slot_of({id, FixedValue::Part::low_bits});
  return fmt::format("fixed()[{}], fixed()[{}]", slot_of({id, FixedValue::Part::high_bits}), low);
}

std::string Writer::fixed(NodeId id) {
  const std::size_t slot = slot_of({id});
  const Node& node = plan.program.graph[id];
  if (node.op != Op::parameter) return fmt::format("fixed()[{}]", slot);
  return fmt::format("fixed()[/* {} */ {}]",
                     identifier(plan.program.parameters[node.id].key, node.id), slot);
}

std::string Writer::row_offset(int group, std::string_view row) const {
  const Group& own = plan.program.groups[group];
  const double rows =
      own.kind == Group::Kind::synapses ? plan.cells(own.from) + 4 : language::most::delay_steps;
  return fmt::format("{} * {}{}", row, layout.stride(group),
                     rows * layout.stride(group) < 2e9 ? "" : "LL");
}

}  // namespace spikevote::compile
