#pragma once

#include "model/model.hpp"

namespace spikevote::cpu {

/// What run_trial() changes as it goes, on the host: its copy of the task, and the memory.
class TrialState {
 public:
  TrialState(const Model& model, Memory& memory)
      : fresh_(model.task), task_(model.task), memory_(memory) {}

  template <class Action>
  void begin_task(Action action) {
    task_ = fresh_;
    task_.visit(action);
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
  Task fresh_;
  Task task_;
  Memory& memory_;
};

}  // namespace spikevote::cpu
