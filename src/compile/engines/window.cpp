#include "compile/engines/window.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/portable.hpp"

namespace spikevote::compile {

WindowReader::WindowReader(const Machine& machine, const Layout& layout, const language::Job& job,
                           Task& task, std::size_t floats, std::span<const generated::Word> counts,
                           std::span<const std::size_t> room)
    : layout_(layout), job_(job), watch_(task.routine->plan->watch) {
  std::vector<language::Probe> picked;
  std::size_t width = watch_.value_width;
  for (std::size_t k = 0; k < watch_.values.size(); ++k) {
    const auto& [variable, members] = job.watched->values[k];
    std::vector<std::size_t>& places = places_.emplace_back();
    for (const auto& [first, end, offset] : watch_.values[k].pieces) {
      for (auto cell = std::ranges::lower_bound(members, first);
           cell != members.end() && std::cmp_less(*cell, end); ++cell)
        places.push_back(offset + *cell - first);
    }
    if (!watch_.values[k].pieces.empty()) continue;
    picked.push_back(job.watched->values[k]);
    const int group = layout.model.variables[variable].group;
    while (places.size() < (members.empty() ? counts[group] : members.size()))
      places.push_back(width + places.size());
    width += members.empty() ? room[group] : members.size();
  }
  width = round_up<std::size_t>(width, 32);

  const std::size_t steps = std::clamp<std::size_t>(
      floats / std::max<std::size_t>(watch_.spike_width, 1), 1, language::most::trial_steps);
  const std::size_t rows =
      std::clamp<std::size_t>(floats / std::max<std::size_t>(width, 1), 1, steps);
  task.window_floats = steps * watch_.spike_width + rows * width;
  const Picks picks(layout, picked, room);
  memory_ = machine.allocate(task.window_floats * sizeof(float) + picks.list().size_bytes());
  auto* start = reinterpret_cast<float*>(memory_.get());
  machine.copy(start + task.window_floats, picks.list().data(), picks.list().size_bytes());
  window_ = {start,
             static_cast<int>(steps),
             static_cast<int>(rows),
             static_cast<int>(width),
             job.watched->every,
             reinterpret_cast<const generated::Word*>(start + task.window_floats)};

  task.launch.window = window_;
  task.deliver = [this](const float* window, generated::Delivery delivery) {
    try {
      if (!failure_) job_.watch(read(window, delivery));
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
  };
}

void WindowReader::finish() const {
  if (failure_) std::rethrow_exception(failure_);
}

std::vector<language::Steps::Spike> WindowReader::spikes(const Watch::Spikes& which,
                                                         const float* window,
                                                         generated::Delivery delivery) const {
  const int cells = layout_.shape.cells[layout_.model.variables[which.variable].group];
  std::vector<language::Steps::Spike> all;
  const float* row = window + which.offset;
  for (int step = delivery.end - delivery.steps; step < delivery.end;
       ++step, row += watch_.spike_width) {
    for (int cell = 0; cell < cells && !which.are_bits; ++cell) {
      if (row[cell] != 0) all.push_back({step, cell, row[cell]});
    }
    for (int first = 0; first < cells && which.are_bits; first += 64) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, row + first / 32, sizeof bits);
      for (; bits != 0 && first + std::countr_zero(bits) < cells; bits &= bits - 1)
        all.push_back({step, first + std::countr_zero(bits), 1});
    }
  }
  return all;
}

language::Steps WindowReader::read(const float* window, generated::Delivery delivery) const {
  language::Steps steps{delivery.end, static_cast<std::size_t>(delivery.rows)};
  for (const Watch::Spikes& which : watch_.spikes)
    steps.spikes.push_back(spikes(which, window, delivery));
  const float* rows = window + watch_.spike_width * window_.steps;
  for (const std::vector<std::size_t>& places : places_) {
    std::vector<float>& values = steps.values.emplace_back();
    values.reserve(steps.rows * places.size());
    for (std::size_t row = 0; row < steps.rows; ++row) {
      for (const std::size_t place : places) values.push_back(rows[row * window_.width + place]);
    }
  }
  return steps;
}

}  // namespace spikevote::compile
