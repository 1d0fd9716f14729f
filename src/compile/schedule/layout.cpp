#include "compile/schedule/layout.hpp"

#include <fmt/format.h>

#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

/// Whether a loop needs the presynaptic cell of each synapse, with no list of events to name it.
bool reads_every_pre(const Graph& graph, const Loop& loop) {
  const auto is_of_pre = [&](NodeId id) { return (graph[id].reach & on::pre) != 0; };
  return loop.kind == Loop::Kind::synapses && loop.events == none &&
         std::ranges::any_of(loop.lines, [&](const Loop::Line& line) {
           return std::ranges::any_of(graph.schedule(line.statement.roots()), is_of_pre);
         });
}

}  // namespace

std::string identifier(std::string_view text, int number) {
  std::string name;
  for (const char letter : text) {
    const bool plain =
        (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9' && !name.empty());
    if (plain || (letter >= 'A' && letter <= 'Z')) {
      name += plain ? letter : static_cast<char>(letter - 'A' + 'a');
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  return fmt::format("{}{}{}", name.empty() ? "x" : name, name.ends_with('_') ? "" : "_", number);
}

Layout::Layout(const Program& held, const Shape& own_shape, std::span<const Plan* const> plans)
    : model(held),
      shape(own_shape),
      fields_(model.groups.size(), 1),
      field_of_(model.variables.size(), none),
      masks_(model.groups.size(), none) {
  arrange_sparse_groups(plans);
  for (int variable = 0; variable < std::ssize(model.variables); ++variable) {
    const Variable& own = model.variables[variable];
    if (own.role == Variable::Role::mask) masks_[own.group] = variable;
    const bool is_binary = own.role == Variable::Role::mask ||
                           (own.ring_of != none && shape.binary.contains(variable));
    if (is_binary && !shape.team.is_lane()) bits_.insert(variable);
    if (own.kind <= Variable::Kind::trial_state) place(buffer_of(model, variable));
  }
  for (int group = 0; group < std::ssize(model.groups); ++group) {
    for (int part = 0; model.groups[group].sparse && part <= static_cast<int>(Wiring::by_delay);
         ++part) {
      if (const auto buffer = wiring(group, static_cast<Wiring>(part))) place(*buffer);
    }
  }
}

/// Finds which need their columns, and which keep their variables side by side.
void Layout::arrange_sparse_groups(std::span<const Plan* const> plans) {
  std::map<int, bool> plastic;  // Whether each is deferred.
  for (const Plan* plan : plans) {
    for (const Loops* section : plan->schedule.sections()) {
      for_each_loop(*section, [&](const Loop& loop) {
        if (loop.by_column || (loop.kind == Loop::Kind::gather && !loop.first().outgoing))
          with_columns_.insert(loop.group);
        if (loop.events != none && plan->schedule.lists[loop.events].is_ring)
          with_arrivals_.insert(loop.group);
        if (plan->purpose != Purpose::make && reads_every_pre(plan->program.graph, loop))
          with_pre_.insert(loop.group);
        if (loop.by_column && section == &plan->schedule.step) plastic.try_emplace(loop.group);
      });
    }
    for (const auto& [group, deferral] : plan->deferrals) {
      plastic[group] = true;
      with_pre_.insert(group);
    }
  }
  for (const auto& [group, is_deferred] : plastic) {
    if (shape.target.gpu && model.groups[group].sparse) interleave(group, is_deferred);
  }
}

/// Arrays start on cache lines, and a warp or a vector can read past their end.
std::size_t Layout::padded(std::size_t size) const {
  return shape.team.is_lane() ? size : round_up<std::size_t>(size, 32);
}

void Layout::interleave(int group, bool has_stamp) {
  int count = 0;
  for (int variable = 0; variable < std::ssize(model.variables); ++variable) {
    const Variable& own = model.variables[variable];
    if (own.group == group &&
        (own.kind == Variable::Kind::state || own.kind == Variable::Kind::trial_state))
      field_of_[variable] = count++;
  }
  fields_[group] = std::max(count + (has_stamp ? 1 : 0), 1);
}

Buffer Layout::records(int group) const {
  return {identifier(model.groups[group].name, group) + "_records",
          static_cast<std::size_t>(fields(group)), none, group};
}

int Layout::row_size(const Program& program, int variable) const {
  const int stride = shape.strides[program.variables[variable].group];
  return holds_bits(variable) ? words_for(stride) : stride;
}

Buffer Layout::buffer_of(const Program& program, int variable) const {
  const int group = program.variables[variable].group;
  const Group& own = program.groups[group];
  Buffer buffer{identifier(program.name_of(variable), variable),
                static_cast<std::size_t>(row_size(program, variable))};
  if (field_of(variable) != none) return records(group);
  if (own.sparse) return {buffer.name, 1, none, group};
  if (holds_bits(variable)) buffer.type = Buffer::Type::ints;
  buffer.ring = program.variables[variable].ring_of;
  if (own.kind != Group::Kind::synapses) return buffer;
  const int rows = shape.cells[own.from];
  // A block replays four rows at a time.
  buffer.size =
      shape.team.is_lane() ? buffer.size * rows : padded(buffer.size * round_up(rows, 4)) + 32;
  return buffer;
}

std::optional<Buffer> Layout::wiring(int group, Wiring part) const {
  const Group& own = model.groups[group];
  if (part >= Wiring::column_starts && part <= Wiring::column_pre && !with_columns_.contains(group))
    return std::nullopt;
  if (part == Wiring::pre && !holds_pre(group)) return std::nullopt;
  if (part == Wiring::edge_rows ? own.table == none
                                : part > Wiring::edge_rows && !with_arrivals_.contains(group))
    return std::nullopt;
  const auto indices = [&](const std::string& name) {
    return Buffer{name, 1, none, group, Buffer::Type::ints};
  };
  const auto named = [&](const char* name) { return identifier(own.name, group) + "_" + name; };
  const auto starts = [&](const char* name, int population, std::size_t each = 1) {
    return Buffer{named(name), padded(shape.cells[population] * each + 2), none, none,
                  Buffer::Type::ints};
  };
  const auto cells = [&](const char* name, int population) {
    return Buffer{named(name), 1, none, group, index_type(population)};
  };
  const int parts = shape.team.blocks * shape.lengths[group].parts;
  // clang-format off
  switch (part) {
    case Wiring::row_starts:    return starts("row_starts", own.from);
    case Wiring::cuts:          return starts(parts == 1 ? "row_starts" : "cuts", own.from, parts);
    case Wiring::pre:           return cells("pre", own.from);
    case Wiring::post:          return cells("post", own.to);
    case Wiring::column_starts: return starts("column_starts", own.to);
    case Wiring::by_column:     return indices(named("by_column"));
    case Wiring::edge_rows:     return indices(named("edge_rows"));
    case Wiring::by_delay:      return indices(named("by_delay"));
    case Wiring::delay_starts:  return Buffer{named("delay_starts"), std::size_t{1} * shape.cells[own.from] * shape.team.blocks, group, none, Buffer::Type::ints};
    default:                    return cells("column_pre", own.from);
  }
  // clang-format on
}

void Layout::place(const Buffer& buffer) {
  const auto [known, is_new] = places_.try_emplace(buffer.name, growing_.size());
  if (is_new && buffer.grows()) growing_.push_back(buffer);
  if (is_new && !buffer.grows()) {
    known->second = buffer.size == 1 ? fixed_size_ : padded(fixed_size_);
    fixed_size_ = known->second + buffer.size;
  }
}

std::vector<generated::Extent> Layout::extents(std::span<const std::size_t> room) const {
  std::vector<generated::Extent> all;
  std::size_t end = padded(fixed_size_);
  for (const Buffer& buffer : growing_) {
    const std::size_t rows = buffer.ring != none ? room[model.groups.size() + buffer.ring]
                                                 : round_up<std::size_t>(room[buffer.sparse], 128);
    const std::size_t size =
        padded(buffer.size * rows / (buffer.type == Buffer::Type::shorts ? 2 : 1));
    all.push_back({end, size});
    end += size + 32;
  }
  all.push_back({end + padded(1), 0});
  return all;
}

generated::Extent Layout::extent_of(const Buffer& buffer,
                                    std::span<const generated::Extent> extents) const {
  return buffer.grows() ? extents[place_of(buffer)]
                        : generated::Extent{place_of(buffer), buffer.size};
}

std::size_t Layout::offset_of(int variable, std::size_t member) const {
  const int group = model.variables[variable].group;
  const Group& own = model.groups[group];
  if (field_of(variable) != none) return member * fields(group) + field_of(variable);
  if (own.kind != Group::Kind::synapses || own.sparse) return member;
  return member / shape.cells[own.to] * shape.strides[group] + member % shape.cells[own.to];
}

}  // namespace spikevote::compile
