#pragma once

#include "model/model.hpp"

namespace spikevote::cpu {

/// The running trial's copy of the task, as run_trial() uses it on the host.
class OwnTask {
 public:
  explicit OwnTask(const Model& model) : fresh_(model.task), task_(model.task) {}

  template <class Action>
  void begin_task(Action action) {
    task_ = fresh_;
    task_.visit(action);
  }

  template <class Action>
  void continue_task(Action action) {
    task_.visit(action);
  }

  [[nodiscard]] const Task& task() const { return task_; }

 private:
  Task fresh_;
  Task task_;
};

}  // namespace spikevote::cpu
