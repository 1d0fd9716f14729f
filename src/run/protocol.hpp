#pragma once

// The protocol: a test, its traces, a learning block, a test, and so on.

#include "family/family.hpp"

namespace spikevote {

/// The trials that a network has left in its current step.
inline std::int64_t trials_left(const Network& network) {
  const auto [block, step, done] = network.history.position;
  const PhaseOutline& outline = network.point->outline_at(block);
  if (step == Position::Step::tracing) return network.point->traced_trials(block) - done;
  return (step == Position::Step::testing ? outline.test_trials : outline.learning_trials) - done;
}

/// Moves a network's position past an order that it has carried out.
inline void move_past(Network& network, const Order& order) {
  using Step = Position::Step;
  History& history = network.history;
  Position& position = history.position;
  position.done += order.trials;
  if (!order.ends_step()) return;
  if (position.step == Step::learning) {
    history.learning_trial += position.done;
    position = {position.block + 1, Step::testing, 0};
  } else if (position.step == Step::testing && network.point->traced_trials(position.block) > 0) {
    position = {position.block, Step::tracing, 0};
  } else {
    history.test_trial += network.point->outline_at(position.block).test_trials;
    position = Position::after_test(position.block);
  }
}

}  // namespace spikevote
