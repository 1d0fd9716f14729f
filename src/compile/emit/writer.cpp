#include "compile/emit/writer.hpp"

namespace spikevote::compile {

bool Writer::fits_an_int(int synapses) const {
  return (plan.cells(plan.program.groups[synapses].from) + 4.0) * plan.stride(synapses) < 2e9;
}

std::string Writer::alike(const std::string& value) const {
  return plan.shape.target.gpu && !plan.team.is_lane() ? "alike(" + value + ")" : value;
}

std::string Writer::row_offset(int variable, std::string_view row) const {
  const int group = plan.program.variables[variable].group;
  const int size = plan.futures.contains(variable) ? plan.shape.share(group)
                                                   : layout.row_size(plan.program, variable);
  const bool is_short = plan.program.groups[group].kind == Group::Kind::synapses
                            ? fits_an_int(group)
                            : 1.0 * size * language::most::delay_steps < 2e9;
  return fmt::format("{} * {}{}", row, size, is_short ? "" : "LL");
}

std::string Writer::row(int variable, std::string_view row) const {
  return array(variable) + " + " + row_offset(variable, row);
}

std::string Writer::own_value(const PlacedArray& array) {
  const char* form = "at({}(), i)";
  if (array.home == Home::registers) form = "{}[slot]";
  if (array.home == Home::flags) form = "at({}, slot)";
  return fmt::format(fmt::runtime(form), array.buffer.name);
}

std::string Writer::own_store(const PlacedArray& array, std::string_view value) {
  const char* form = "store({}(), i, {});";
  if (array.home == Home::registers) form = "{}[slot] = {};";
  if (array.home == Home::flags) form = "store({}, slot, {});";
  return fmt::format(fmt::runtime(form), array.buffer.name, value);
}

std::string Writer::ring(const Node& lagged) const {
  const auto whole = [&](int operand) {
    return fmt::format("index_of({})", scalar(plan.program.graph[lagged.operands[operand]].id));
  };
  return fmt::format("(Ring<{}, {}>{{{}, {}, {}}})", layout.holds_bits(lagged.id) ? "int" : "float",
                     layout.row_size(plan.program, lagged.id), array(lagged.id), whole(1),
                     whole(2));
}

std::string Writer::count_of(int group) const {
  return fmt::format("{}.row_starts[{}]", sparse(group),
                     plan.cells(plan.program.groups[group].from));
}

std::string Writer::stamp(int group, std::string_view synapse) const {
  return fmt::format("{} + {} * {}LL, {}", array({group, Resource::Kind::stamps}), synapse,
                     layout.fields(group), layout.fields(group) - 1);
}

std::string Writer::event_list(int list) const {
  std::string near = array({list, Resource::Kind::list});
  if (!placement.overflows.contains(list)) return near;
  return fmt::format("whole_list<{}>({}, {}())", Placement::near_events, near,
                     placement.overflows.at(list));
}

std::string Writer::marks(int list) const {
  const std::string start = array({list, Resource::Kind::marks});
  return plan.team.blocks == 1 ? start : fmt::format("{} + marks_in_use_{}", start, list);
}

std::string Writer::kept_words(std::pair<int, int> key) {
  return fmt::format("words_{:x}_{}", static_cast<unsigned>(key.first), key.second);
}

std::string Writer::fixed(NodeId id) const {
  const std::size_t slot = placement.fixed_slots.at({id});
  const Node& node = plan.program.graph[id];
  if (node.op != Op::parameter) return fmt::format("fixed()[{}]", slot);
  return fmt::format("fixed()[/* {} */ {}]",
                     identifier(plan.program.parameters[node.id].key, node.id), slot);
}

std::string Writer::fixed_double(NodeId id) const {
  return fmt::format("fixed()[{}], fixed()[{}]",
                     placement.fixed_slots.at({id, FixedValue::Part::high_bits}),
                     placement.fixed_slots.at({id, FixedValue::Part::low_bits}));
}

void Writer::open_cells(int population) {
  code.open("for_each_cell<{0}, {1}>(block() * {0}, [&](Lanes i, int slot)", plan.share(population),
            plan.schedule.first_threads[population]);
}

std::string offset_in_memory(const Layout& layout, const Buffer& buffer) {
  return fmt::format(fmt::runtime(buffer.grows() ? "fixed_at(extents[{}].offset)" : "{}"),
                     layout.place_of(buffer));
}

std::string size_in_memory(const Layout& layout, const Buffer& buffer) {
  return buffer.grows() ? fmt::format("extents[{}].size", layout.place_of(buffer))
                        : std::to_string(buffer.size);
}

}  // namespace spikevote::compile
