#pragma once

#include <chrono>

#include "family/family.hpp"

namespace spikevote {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Fresh networks of one point, which run only to be timed.
class TrialTimer {
 public:
  /// It takes fewer networks if so many don't fit.
  TrialTimer(Engine& engine, const std::shared_ptr<const Point>& point, std::size_t networks);

  struct Outcome {
    double seconds = 0;
    double trials = 0;  ///< Of all the networks together, like the steps.
    double steps = 0;
  };
  Outcome time(Position::Step kind, std::int64_t trials);

  [[nodiscard]] std::size_t networks() const { return networks_.size(); }

  double compiling_s = 0;
  double making_s = 0;

 private:
  std::vector<Network> networks_;
  std::unique_ptr<Batch> batch_;
  std::vector<std::size_t> cohorts_;  ///< Their first networks.
};

}  // namespace spikevote
