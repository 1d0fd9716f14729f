#include "compile/access.hpp"

#include <algorithm>

namespace spikevote::compile {

Counts counts_in(std::span<const float> report) {
  Counts counts;
  for (const float bits : report) counts.push_back(numerics::to_bits(bits));
  return counts;
}

std::vector<float> read_variable(const Layout& layout, int variable, std::span<const float> buffer,
                                 const Counts& counts) {
  std::vector<float> values;
  layout.for_each_run(variable, buffer.size(), counts, [&](std::size_t offset, std::size_t count) {
    values.insert(values.end(), buffer.data() + offset, buffer.data() + offset + count);
  });
  return values;
}

void write_variable(const Layout& layout, int variable, std::span<float> buffer,
                    const Counts& counts, std::span<const float> values) {
  layout.for_each_run(variable, buffer.size(), counts, [&](std::size_t offset, std::size_t count) {
    std::ranges::copy(values.first(count), buffer.data() + offset);
    values = values.subspan(count);
  });
}

std::vector<float> read_ends(const Layout& layout, int group, bool pre, const float* memory,
                             std::span<const generated::Extent> extents, const Counts& counts) {
  const float* ints =
      memory + layout.extent_of(layout.sparse_buffer(group, pre ? "pre" : "post"), extents).offset;
  std::vector<float> cells;
  for (const float bits : std::span(ints, counts[group]))
    cells.push_back(static_cast<float>(numerics::to_bits(bits)));
  return cells;
}

Picks::Picks(const Layout& layout, std::span<const language::Probe> probes,
             std::span<const std::size_t> room)
    : layout_(layout), list_(probes.size() + 1, probes.size() + 1) {
  for (std::size_t k = 0; k < probes.size(); ++k) {
    const auto& [variable, members] = probes[k];
    const std::size_t count =
        members.empty() ? room[layout.model().variables[variable].group] : members.size();
    for (std::size_t at = 0; at < count; ++at)
      list_.push_back(layout.offset_of(variable, members.empty() ? at : members[at]));
    list_[k + 1] = list_.size();
  }
}

std::size_t Picks::floats_for(const language::Job& job) const {
  return width() * (job.window.every > 0 ? job.window.rows : job.trials);
}

void Picks::hand_over(const float* rows, const Counts& counts, language::Job& job) const {
  const auto [every, first_row, most] = job.window;
  const std::int64_t filled =
      every > 0 ? std::min<std::int64_t>(job.steps / every - first_row, most) : job.finished;
  for (std::size_t k = 0; k < job.probes.size(); ++k) {
    const auto& [variable, members] = job.probes[k];
    const std::size_t count =
        members.empty() ? counts[layout_.model().variables[variable].group] : members.size();
    std::vector<float>& values = job.probed.emplace_back();
    for (std::int64_t row = 0; row < filled; ++row) {
      const float* first = rows + row * width() + (list_[k] - list_[0]);
      values.insert(values.end(), first, first + count);
    }
  }
}

}  // namespace spikevote::compile
