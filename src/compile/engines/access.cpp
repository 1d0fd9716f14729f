#include "compile/engines/access.hpp"

#include <algorithm>

namespace spikevote::compile {

namespace {

using generated::Word;

bool bit_at(const float* words, std::size_t k) {
  return (numerics::to_bits(words[k / 32]) >> k % 32 & 1U) != 0;
}

void set_bit(float* words, std::size_t k, bool truth) {
  const Word others = numerics::to_bits(words[k / 32]) & ~(1U << k % 32);
  words[k / 32] = numerics::from_bits(others | static_cast<Word>(truth) << k % 32);
}

}  // namespace

template <class Action>
void NetworkView::for_each_marked(int group, Action action) {
  const Group& own = layout_.model.groups[group];
  const int mask = layout_.mask_of(group);
  const float* marks = fetch(layout_.buffer_of(layout_.model, mask)).data();
  const bool has_bits = layout_.holds_bits(mask);
  for (int pre = 0; pre < layout_.shape.cells[own.from];
       ++pre, marks += layout_.row_size(layout_.model, mask)) {
    for (int post = 0; post < layout_.shape.cells[own.to]; ++post) {
      if (has_bits ? bit_at(marks, post) : marks[post] != 0) action(pre, post);
    }
  }
}

template <class Action>
void NetworkView::for_each_member(int variable, Action action) {
  const int group = layout_.model.variables[variable].group;
  const Group& own = layout_.model.groups[group];
  if (layout_.mask_of(group) != none) return for_each_marked(group, action);
  if (own.sparse) {
    for (std::size_t k = 0; k < counts_[group]; ++k) action(0, layout_.offset_of(variable, k));
    return;
  }
  const bool is_dense = own.kind == Group::Kind::synapses;
  const int rows = is_dense ? layout_.shape.cells[own.from] : rows_of(variable);
  const int columns = layout_.shape.cells[is_dense ? own.to : group];
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) action(row, column);
  }
}

int NetworkView::rows_of(int variable) const {
  const int group = layout_.model.variables[variable].ring_of;
  if (group == none) return 1;
  if (!layout_.model.groups[group].has_own_delays())
    return setting_.delay_rows(layout_.model, group);
  return static_cast<int>(counts_[layout_.model.groups.size() + group]);
}

std::vector<float> NetworkView::read(int variable) {
  std::vector<float> values;
  if (layout_.model.variables[variable].kind == Variable::Kind::absent) return values;
  const float* start = fetch(layout_.buffer_of(layout_.model, variable)).data();
  const std::size_t stride = layout_.row_size(layout_.model, variable);
  const bool has_bits = layout_.holds_bits(variable);
  for_each_member(variable, [&](std::size_t row, std::size_t column) {
    values.push_back(has_bits ? static_cast<float>(bit_at(start + row * stride, column))
                              : start[row * stride + column]);
  });
  return values;
}

void NetworkView::write(int variable, std::span<const float> values) {
  if (layout_.model.variables[variable].kind == Variable::Kind::absent) return;
  if (layout_.shape.binary.contains(variable) &&
      std::ranges::any_of(values, [](float x) { return x != 0 && x != 1; }))
    throw std::runtime_error("the stored " + layout_.model.name_of(variable) +
                             " doesn't fit this model, in which it is only ever 0 or 1");
  float* start = fetch(layout_.buffer_of(layout_.model, variable), true).data();
  const std::size_t stride = layout_.row_size(layout_.model, variable);
  const bool has_bits = layout_.holds_bits(variable);
  const float* next = values.data();
  for_each_member(variable, [&](std::size_t row, std::size_t column) {
    if (has_bits) return set_bit(start + row * stride, column, *next++ != 0);
    start[row * stride + column] = *next++;
  });
}

std::vector<float> NetworkView::ends(int group, bool pre) {
  std::vector<float> cells;
  if (layout_.mask_of(group) != none) {
    for_each_marked(group, [&](int row, int column) {
      cells.push_back(static_cast<float>(pre ? row : column));
    });
    return cells;
  }
  const Buffer buffer =
      layout_.wiring(group, pre ? Wiring::row_starts : Wiring::post).value_or(Buffer());
  const std::span<const float> words = fetch(buffer);
  if (pre) {
    for (int row = 0; cells.size() < counts_[group]; ++row)
      cells.resize(numerics::to_bits(words[row + 1]), static_cast<float>(row));
    return cells;
  }
  for (std::size_t k = 0; k < counts_[group]; ++k) {
    cells.push_back(
        static_cast<float>(buffer.type == Buffer::Type::shorts
                               ? numerics::to_bits(words[k / 2]) >> 16 * (k % 2) & 0xffffU
                               : numerics::to_bits(words[k])));
  }
  return cells;
}

Picks::Picks(const Layout& layout, std::span<const language::Probe> probes,
             std::span<const std::size_t> room)
    : layout_(layout), list_(probes.size() + 1, probes.size() + 1) {
  for (std::size_t k = 0; k < probes.size(); ++k) {
    const auto& [variable, members] = probes[k];
    const std::size_t count =
        members.empty() ? room[layout.model.variables[variable].group] : members.size();
    for (std::size_t at = 0; at < count; ++at)
      list_.push_back(layout.offset_of(variable, members.empty() ? at : members[at]));
    list_[k + 1] = list_.size();
  }
}

std::size_t Picks::floats_for(const language::Job& job) const { return width() * job.trials; }

void Picks::hand_over(const float* rows, std::span<const Word> counts, language::Job& job) const {
  const std::int64_t filled = job.outcome().finished;
  for (std::size_t k = 0; k < job.probes.size(); ++k) {
    const auto& [variable, members] = job.probes[k];
    const std::size_t count =
        members.empty() ? counts[layout_.model.variables[variable].group] : members.size();
    std::vector<float>& values = job.probed.emplace_back();
    for (std::int64_t row = 0; row < filled; ++row) {
      const float* first = rows + row * width() + (list_[k] - list_[0]);
      values.insert(values.end(), first, first + count);
    }
  }
}

}  // namespace spikevote::compile
