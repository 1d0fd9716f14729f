#pragma once

#include <exception>
#include <memory>
#include <span>

#include "compile/engines/access.hpp"
#include "compile/engines/machine.hpp"

namespace spikevote::compile {

/// The host's side of a watched job's window: it makes room for one, and reads what is delivered.
class WindowReader {
 public:
  /// Fills in the task. The window takes about `floats`, or more if one step does. `counts` are
  /// those of the network's sparse synapses, and `room` what each group has room for.
  WindowReader(const Machine& machine, const Layout& layout, const language::Job& job, Task& task,
               std::size_t floats, std::span<const generated::Word> counts,
               std::span<const std::size_t> room);

  /// Throws what the job's watcher threw, if it did.
  void finish() const;

 private:
  [[nodiscard]] language::Steps read(const float* window, generated::Delivery delivery) const;
  [[nodiscard]] std::vector<language::Steps::Spike> spikes(const Watch::Spikes& which,
                                                           const float* window,
                                                           generated::Delivery delivery) const;

  const Layout& layout_;
  const language::Job& job_;
  const Watch& watch_;
  generated::Window window_{};
  std::vector<std::vector<std::size_t>>
      places_;  ///< For each probe, where its members lie in a row.
  std::shared_ptr<std::byte> memory_;
  std::exception_ptr failure_;
};

}  // namespace spikevote::compile
