#pragma once

// Values on their way into and out of a compiled network's memory.

#include "compile/schedule/layout.hpp"
#include "language/job.hpp"

namespace spikevote::compile {

/// One network's variables, in the order that language::Simulation promises.
class NetworkView final : public language::Simulation {
 public:
  /// Gives a part of the network's memory on the host. It lasts while one more is asked for.
  using Fetch = std::function<std::span<float>(generated::Extent, bool will_change)>;

  NetworkView(const Layout& layout, const language::Setting& setting,
              std::span<const generated::Extent> extents, std::span<const generated::Word> counts,
              Fetch fetch)
      : layout_(layout),
        setting_(setting),
        extents_(extents),
        counts_(counts),
        fetch_(std::move(fetch)) {}

  std::vector<float> read(int variable) override;
  std::vector<float> ends(int group, bool pre) override;
  void write(int variable, std::span<const float> values) override;

 private:
  std::span<float> fetch(const Buffer& buffer, bool will_change = false) {
    return fetch_(layout_.extent_of(buffer, extents_), will_change);
  }

  [[nodiscard]] int rows_of(int variable) const;
  /// Calls action(row, column) for each member. Only dense synapses and rings have several rows.
  template <class Action>
  void for_each_member(int variable, Action action);

  /// Calls action(pre, post) for each synapse of a masked group that exists.
  template <class Action>
  void for_each_marked(int group, Action action);

  const Layout& layout_;
  const language::Setting& setting_;
  std::span<const generated::Extent> extents_;
  std::span<const generated::Word>
      counts_;  ///< Of the synapses in each sparse group, and then of its rings' rows.
  Fetch fetch_;
};

/// What Launch::picks holds for a job's probes, with `room` for so many synapses in each group.
class Picks {
 public:
  Picks(const Layout& layout, std::span<const language::Probe> probes,
        std::span<const std::size_t> room);

  [[nodiscard]] std::span<const generated::Word> list() const { return list_; }

  /// What Launch::probed needs.
  [[nodiscard]] std::size_t floats_for(const language::Job& job) const;

  /// Fills Job::probed, once the job has its outcome.
  void hand_over(const float* rows, std::span<const generated::Word> counts,
                 language::Job& job) const;

 private:
  [[nodiscard]] std::size_t width() const { return list_.size() - list_[0]; }

  const Layout& layout_;
  std::vector<generated::Word> list_;
};

}  // namespace spikevote::compile
