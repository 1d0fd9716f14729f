// The code that says where each array is.

#include <fmt/ranges.h>

#include "compile/emit/writer.hpp"

namespace spikevote::compile {
namespace {

const char* type_of(const Buffer& buffer) {
  return std::array{"float", "int", "unsigned short"}.at(static_cast<int>(buffer.type));
}

std::string in_memory(const Writer& writer, const Buffer& buffer, const char* base = "memory") {
  if (buffer.grows() && writer.layout.place_of(buffer) < writer.placement.extents_on_chip)
    return fmt::format("in_memory(memory + offsets()[{}])", writer.layout.place_of(buffer));
  return fmt::format("in_memory({} + {})", base, offset_in_memory(writer.layout, buffer));
}

std::string typed(const Buffer& buffer, const std::string& start, bool is_const = false) {
  if (buffer.type == Buffer::Type::floats) return start;
  return fmt::format("reinterpret_cast<{}{}*>({})", is_const ? "const " : "", type_of(buffer),
                     start);
}

std::string start_of(const Writer& writer, const PlacedArray& array) {
  if (array.home == Home::lane || writer.plan.futures.contains(array.variable))
    return array.buffer.name + "_own";
  if (array.home == Home::chip) {
    const int share = array.population == none || writer.plan.team.blocks == 1
                          ? 0
                          : writer.plan.share(array.population);
    return typed(array.buffer,
                 fmt::format(fmt::runtime(share == 0 ? "shared_memory() + {}"
                                                     : "shared_memory() + ({} - block() * {})"),
                             array.chip_offset, share));
  }
  std::string start =
      in_memory(writer, array.buffer, array.home == Home::common ? "common" : "memory");
  if (array.for_each_block) start += fmt::format(" + block() * {}", array.buffer.size);
  return typed(array.buffer, start, array.home == Home::common);
}

void write_wiring(Writer& writer, int group) {
  std::vector<std::string> starts;
  for (int k = 0; k <= static_cast<int>(Wiring::by_delay); ++k) {
    const auto buffer = writer.layout.wiring(group, static_cast<Wiring>(k));
    starts.push_back(buffer ? typed(*buffer, in_memory(writer, *buffer)) : "nullptr");
  }
  const Group& own = writer.plan.program.groups[group];
  const auto index_type = [&](int population) {
    return type_of({.type = writer.layout.index_type(population)});
  };
  writer.code.open("SPIKEVOTE_MATH Sparse<{}, {}, {}, {}, {}> {} const", index_type(own.from),
                   index_type(own.to), writer.plan.cells(own.from),
                   writer.plan.shape.lengths[group].parts, own.has_repeats(), writer.sparse(group));
  writer.code.line("return {{{}}};", fmt::join(starts, ", "));
  writer.code.close();
}

}  // namespace

void write_arrays(Writer& writer) {
  Code& code = writer.code;
  const Placement& placement = writer.placement;
  const bool is_lane = writer.plan.team.is_lane();
  code.open("struct Arrays");
  code.line("float* memory;");
  code.line("const float* common;");
  code.line("const float* parameters;");
  code.line("const generated::TableView* tables;");
  code.line("const generated::Extent* extents;");
  code.line("int own_block;");
  for (const auto& [name, array] : placement.arrays) {
    if (is_lane || writer.plan.futures.contains(array.variable)) code.line("Real* {}_own;", name);
  }
  code.line("StreamOf<{}> stream, frozen_stream;", is_lane ? "Bits" : "Word");
  code.line("");
  code.line("SPIKEVOTE_MATH int block() const {{ return blocks == 1 ? 0 : own_block; }}");
  code.line("SPIKEVOTE_MATH const float* fixed() const {{ return {}; }}",
            placement.fixed_on_chip ? "shared_memory()" : "in_memory(parameters)");
  if (placement.extents_on_chip > 0)
    code.line(
        "SPIKEVOTE_MATH Wide* offsets() const {{ return reinterpret_cast<Wide*>(shared_memory() + "
        "{}); }}",
        placement.extents_offset());
  for (const auto& [name, array] : placement.arrays) {
    if (array.home != Home::registers && array.home != Home::flags)
      code.line("SPIKEVOTE_MATH auto {}() const {{ return {}; }}", name, start_of(writer, array));
  }
  for (const int group : placement.sparse_groups) write_wiring(writer, group);
  for (const auto& [group, deferral] : writer.plan.deferrals) write_replay(writer, group);
  code.close(";");
  code.line("");

  for (const auto& [group, deferral] : writer.plan.deferrals) {
    code.line("template <bool Listed>");
    code.open(
        "SPIKEVOTE_RARE void catch_up_{}(Arrays arrays, int recorded, const int* list, bool skips)",
        writer.group_name(group));
    code.line("arrays.replay_{}<Listed>(recorded, list, skips);", writer.group_name(group));
    code.close();
    code.line("");
  }
}

}  // namespace spikevote::compile
