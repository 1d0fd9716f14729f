#pragma once

// What the two compiled engines share: the code for one set of sizes, and a network's memory.

#include <algorithm>
#include <future>
#include <mutex>

#include "compile/access.hpp"
#include "compile/generate.hpp"
#include "language/engine.hpp"

namespace spikevote::compile {

/// The code for a model of given sizes.
class Module {
 public:
  Module(const language::ModelPoint& point, Target target, Options options);

  /// Equal for points that can share a module.
  static std::string key_of(const language::ModelPoint& point);

  [[nodiscard]] const Plan& plan(Purpose purpose) const {
    return *plans_.at(static_cast<int>(purpose));
  }
  [[nodiscard]] const Generated& code(Purpose purpose) const {
    return code_.at(static_cast<int>(purpose));
  }
  [[nodiscard]] std::string whole_source(Purpose purpose) const;
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::vector<float> fixed_values(Purpose purpose,
                                                const language::Setting& setting) const;
  [[nodiscard]] std::size_t bytes(const language::ModelPoint& point) const;

 private:
  std::shared_ptr<const Program> model_;
  Layout layout_;
  std::array<std::unique_ptr<Plan>, purposes> plans_;
  std::array<Generated, purposes> code_;
};

/// Modules by their sizes, each with its binaries, which are compiled side by side when first
/// needed.
template <class Binary>
class Modules {
 public:
  using Compile = std::function<Binary(const Module&, Purpose)>;

  struct Entry {
    Module module;
    std::array<std::shared_future<Binary>, purposes> binaries;
  };

  Modules(Target target, Options options, Compile compile)
      : target_(target), options_(options), compile_(std::move(compile)) {}

  [[nodiscard]] const Module& of(const language::ModelPoint& point) const {
    return entry(point).module;
  }

  /// Starts on all that the point will need, and waits for one.
  const Binary& binary(const language::ModelPoint& point, Purpose purpose) const {
    Entry& own = entry(point);
    const bool tests =
        !point.is_driven && std::ranges::any_of(point.outlines, [](const PhaseOutline& phase) {
          return phase.test_trials > 0;
        });
    std::unique_lock lock(mutex_);
    for (const Purpose other : {purpose, Purpose::learn, tests ? Purpose::test : purpose}) {
      auto& future = own.binaries.at(static_cast<int>(other));
      if (!future.valid())
        future = std::async(std::launch::async, compile_, std::cref(own.module), other);
    }
    const auto wanted = own.binaries.at(static_cast<int>(purpose));
    lock.unlock();
    return wanted.get();
  }

  /// Waits for all of them.
  void prepare(const language::ModelPoint& point) const {
    binary(point, Purpose::make);
    binary(point, Purpose::learn);
    if (!point.is_driven && point.outlines.front().test_trials > 0) binary(point, Purpose::test);
  }

 private:
  Entry& entry(const language::ModelPoint& point) const {
    const std::string key = Module::key_of(point);
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Entry>& own = entries_[key];
    if (!own) own.reset(new Entry{Module(point, target_, options_), {}});
    return *own;
  }

  Target target_;
  Options options_;
  Compile compile_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::unique_ptr<Entry>> entries_;
};

/// Room for the synapses of each group, with some to spare.
std::vector<std::size_t> room_for(std::span<const double> members);
/// Raises `room` to what a network needs. Returns whether it had to.
bool make_room(const Program& program, const Counts& counts, std::vector<std::size_t>& room);

Purpose purpose_of(const language::Job& job);
/// All of a launch but its pointers.
generated::Launch launch_for(const language::Job& job, std::uint32_t run);
void take_outcome(const generated::Launch& launch, language::Job& job);

}  // namespace spikevote::compile
