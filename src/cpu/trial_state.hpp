#pragma once

#include "model/trial.hpp"

namespace spikevote::cpu {

/// What run_trial() changes as it goes, on the host: the window, its copy of the task, and the
/// memory.
class TrialState {
 public:
  TrialState(const Leg& leg, Memory& memory)
      : window_(leg, 0, 0), task_(leg.model.task), memory_(memory) {}

  [[nodiscard]] const Window& window() const { return window_; }

  template <class Action>
  void move_on(Action action) {
    action(window_, task_);
  }

  template <class Judge>
  static Verdict decide(Judge judge) {
    return judge();
  }

  template <class Action>
  void continue_task(Action action) {
    task_.visit(action);
  }

  template <class Action>
  void remember(Action action) {
    action(memory_);
  }

  [[nodiscard]] const Task& task() const { return task_; }

 private:
  Window window_;
  Task task_;
  Memory& memory_;
};

}  // namespace spikevote::cpu
