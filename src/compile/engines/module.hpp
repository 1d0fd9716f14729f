#pragma once

// The code for a model of one shape, and its binaries.

#include <algorithm>
#include <future>
#include <mutex>

#include "compile/schedule/placement.hpp"

namespace spikevote::compile {

/// What is generated for one purpose.
struct Routine {
  /// With the runtime before it.
  [[nodiscard]] std::string whole_source() const;

  /// What Launch::parameters must hold.
  [[nodiscard]] std::vector<float> fixed_values(const language::Setting& setting) const;

  std::unique_ptr<Plan> plan;
  std::unique_ptr<Placement> placement;
  std::string source;
};

class Module {
 public:
  Module(const language::ModelPoint& point, Shape own_shape);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  [[nodiscard]] const Routine& operator[](Purpose purpose) const {
    return routines_.at(static_cast<int>(purpose));
  }
  [[nodiscard]] const Layout& layout() const { return *layout_; }

  /// Of one network's memory.
  [[nodiscard]] std::size_t bytes(const language::ModelPoint& point) const;

  const Shape shape;
  const Program model;  ///< With its masks.

 private:
  std::unique_ptr<Layout> layout_;
  std::array<Routine, purposes> routines_;
};

/// Room for so many synapses, with some to spare.
std::size_t room_for(double synapses);
/// What Layout::extents() takes.
std::vector<std::size_t> room_for(const language::ModelPoint& point);

/// The purpose of a point's learning trials, but for any few that are watched.
Purpose usual_purpose(const language::ModelPoint& point);

/// Modules by their shapes, each with its binaries, which are compiled side by side when first
/// needed. A binary is whatever the engine can call.
class Modules {
 public:
  using Binary = std::shared_ptr<const void>;
  using Compile = std::function<Binary(const Routine&)>;

  Modules(Target target, Demand demand, Options options, Compile compile)
      : target_(target), demand_(demand), options_(options), compile_(std::move(compile)) {}

  [[nodiscard]] const Module& of(const language::ModelPoint& point) const {
    return entry(point).module;
  }

  /// Starts on all that the point will need, and waits for one.
  const void* binary(const language::ModelPoint& point, Purpose purpose) const;

  /// Waits for all of them.
  void prepare(const language::ModelPoint& point) const;

 private:
  struct Entry {
    Entry(const language::ModelPoint& point, Shape shape) : module(point, std::move(shape)) {}

    Module module;
    std::array<std::shared_future<Binary>, purposes> binaries;
  };

  Entry& entry(const language::ModelPoint& point) const;

  Target target_;
  Demand demand_;
  Options options_;
  Compile compile_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::unique_ptr<Entry>> entries_;  ///< By model and shape.
  mutable std::map<std::string, Entry*> by_sizes_;  ///< Which saves working a shape out.
};

}  // namespace spikevote::compile
