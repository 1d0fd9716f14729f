#pragma once

#include "compile/writer.hpp"

namespace spikevote::compile {

/// Writes passes in order, with a barrier wherever one thread would otherwise race with another.
class ControlWriter {
 public:
  explicit ControlWriter(Writer& writer) : writer_(writer) {}

  /// These return code, and must be called in this order.
  Code replays();
  Code step();
  /// It starts and ends with the threads in step.
  Code section(const Statements& statements);

 private:
  void write(const Passes& passes);
  /// Writes what `fill` does, after a barrier if that is needed.
  void guarded(const std::function<void()>& fill);
  void meet();
  void catch_up(const Pass& pass);
  void branch(const Pass& pass);
  void stop(const Statement& statement);
  void loop(const Pass& pass);

  Writer& writer_;
  Accesses pending_;                  ///< Since the last barrier.
  Accesses after_step_;               ///< What a step leaves pending.
  std::map<int, Accesses> replayed_;  ///< By group.
};

}  // namespace spikevote::compile
