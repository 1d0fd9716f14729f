#include "compile/layout.hpp"

#include <fmt/format.h>

#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

/// Arrays start on cache lines, and a warp or a vector can read past their end.
std::size_t padded(std::size_t size) { return round_up<std::size_t>(size, 32); }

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

Layout::Layout(const Program& model, const language::Setting& setting, Target target)
    : model_(model), fields_(model.groups.size(), 1), field_of_(model.variables.size(), none) {
  for (const Group& group : model.groups) {
    cells_.push_back(group.cells == none ? 1 : setting.cells(group));
    if (group.kind == Group::Kind::synapses) {
      const bool narrow = target.gpu && cells(group.to) < target.width;
      strides_.push_back(narrow ? cells(group.to) : round_up(cells(group.to), target.width));
    } else {
      strides_.push_back(group.kind == Group::Kind::shared ? 1 : round_up(cells_.back(), 32));
    }
    if (group.sparse) place(sparse_buffer(static_cast<int>(cells_.size()) - 1, "row_starts"));
  }
  for_each_statement(model.step, [&](const Statement& statement) {
    if (target.gpu && statement.kind == Statement::Kind::assign &&
        model.groups[statement.group].sparse && fields(statement.group) == 1)
      interleave(statement.group);
  });
  for (int variable = 0; variable < std::ssize(model.variables); ++variable) {
    if (model.variables[variable].kind <= Variable::Kind::trial_state)
      place(buffer_of(model, variable));
  }
}

void Layout::interleave(int group) {
  for (int variable = 0; variable < std::ssize(model_.variables); ++variable) {
    const Variable& own = model_.variables[variable];
    if (own.group == group &&
        (own.kind == Variable::Kind::state || own.kind == Variable::Kind::trial_state))
      field_of_[variable] = fields_[group]++ - 1;
  }
}

Buffer Layout::records(int group) const {
  return {identifier(model_.groups[group].name, group) + "_records",
          static_cast<std::size_t>(fields(group)), none, group};
}

Buffer Layout::buffer_of(const Program& program, int variable) const {
  const int group = program.variables[variable].group;
  const Group& own = program.groups[group];
  Buffer buffer{identifier(program.name_of(variable), variable),
                static_cast<std::size_t>(stride(group))};
  if (program.variables[variable].ring_of != none) buffer.ring = variable;
  if (field_of(variable) != none) return records(group);
  if (own.sparse) return {buffer.name, 1, none, group};
  // Rows are replayed four at a time.
  if (own.kind == Group::Kind::synapses)
    buffer.size = padded(buffer.size * round_up(cells(own.from), 4)) + 32;
  return buffer;
}

Buffer Layout::sparse_buffer(int group, const std::string& part) const {
  const Group& own = model_.groups[group];
  const std::string name = identifier(own.name, group) + "_" + part;
  if (!part.ends_with("_starts")) return {name, 1, none, group, true};
  return {name, padded(cells(part == "row_starts" ? own.from : own.to) + 2), none, none, true};
}

std::size_t Layout::place(const Buffer& buffer) {
  const auto [known, is_new] = places_.try_emplace(buffer.name, growing_.size());
  if (is_new && buffer.grows()) growing_.push_back(buffer);
  if (is_new && !buffer.grows()) {
    known->second = buffer.size == 1 ? fixed_size_ : padded(fixed_size_);
    fixed_size_ = known->second + buffer.size;
  }
  return known->second;
}

std::vector<generated::Extent> Layout::extents(const language::Setting& setting,
                                               std::span<const std::size_t> room) const {
  std::vector<generated::Extent> all;
  std::size_t end = padded(fixed_size_);
  for (const Buffer& buffer : growing_) {
    const std::size_t size = buffer.ring != none
                                 ? buffer.size * setting.rows_of(model_, buffer.ring)
                                 : buffer.size * round_up<std::size_t>(room[buffer.sparse], 128);
    all.push_back({end, size});
    end += size + 32;
  }
  all.push_back({end + 32, 0});
  return all;
}

generated::Extent Layout::extent_of(const Buffer& buffer,
                                    std::span<const generated::Extent> extents) const {
  return buffer.grows() ? extents[place_of(buffer)]
                        : generated::Extent{place_of(buffer), buffer.size};
}

std::size_t Layout::offset_of(int variable, std::size_t member) const {
  const int group = model_.variables[variable].group;
  const Group& own = model_.groups[group];
  if (field_of(variable) != none) return member * fields(group) + field_of(variable);
  if (own.kind != Group::Kind::synapses || own.sparse) return member;
  return member / cells(own.to) * stride(group) + member % cells(own.to);
}

void Layout::for_each_run(int variable, std::size_t size, std::span<const std::size_t> counts,
                          const std::function<void(std::size_t, std::size_t)>& copy) const {
  const int group = model_.variables[variable].group;
  const Group& own = model_.groups[group];
  if (model_.variables[variable].kind == Variable::Kind::absent) return;
  if (own.sparse) {
    if (field_of(variable) == none) return copy(0, counts[group]);
    for (std::size_t k = 0; k < counts[group]; ++k) copy(offset_of(variable, k), 1);
    return;
  }
  const bool synapses = own.kind == Group::Kind::synapses;
  std::size_t rows = synapses ? cells(own.from) : 1;
  if (model_.variables[variable].ring_of != none) rows = size / stride(group);
  for (std::size_t row = 0; row < rows; ++row)
    copy(row * stride(group), cells(synapses ? own.to : group));
}

}  // namespace spikevote::compile
