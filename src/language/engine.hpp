#pragma once

#include "language/job.hpp"
#include "language/point.hpp"

namespace spikevote::language {

/// What a network is made from.
struct Blueprint {
  const ModelPoint* point;
  const Setting* setting;
  std::uint32_t run;
  bool has_old_wiring = false;  ///< See language/state.hpp.
};

/// Networks in a back end's memory.
class Simulations {
 public:
  Simulations() = default;
  Simulations(const Simulations&) = delete;
  Simulations& operator=(const Simulations&) = delete;
  virtual ~Simulations() = default;

  /// At most one job for each network.
  virtual void run(std::span<Job> jobs) = 0;
  /// It lasts until another is asked for.
  [[nodiscard]] virtual Simulation& operator[](std::size_t network) = 0;

  /// For each of some networks and each result: the sum of the values that counted, and their
  /// number.
  [[nodiscard]] virtual std::vector<double> sums(std::size_t first, std::size_t count) = 0;
  virtual void set_sums(std::size_t first, std::span<const double> values) = 0;

  [[nodiscard]] virtual std::size_t size() const = 0;

  /// One variable of every network.
  [[nodiscard]] std::vector<std::vector<float>> read_all(int variable);
  void write_all(int variable, std::span<const std::vector<float>> values);
};

/// Turns the protocol's orders into jobs and their logs into measures, for every back end.
class ModelEngine : public Engine {
 public:
  [[nodiscard]] std::unique_ptr<Batch> load(std::span<Network> networks) final;
  [[nodiscard]] virtual std::unique_ptr<Simulations> make(
      std::span<const Blueprint> blueprints) = 0;

  /// How a group of synapses will run, for people.
  [[nodiscard]] virtual std::string describe_synapses(const ModelPoint& /*point*/,
                                                      int /*group*/) const {
    return "Every statement visits all of them";
  }
  /// Who runs each network, and why.
  [[nodiscard]] virtual std::string describe_team(const ModelPoint& /*point*/) const {
    return "1 thread for each network, because the interpreter has no other";
  }

  /// The code that it compiles for learning trials, if it does.
  [[nodiscard]] virtual std::string source(const ModelPoint& /*point*/) const { return ""; }

  /// The names of its compiler's passes, and the plan for learning trials after one of them.
  [[nodiscard]] virtual std::vector<std::string> passes() const { return {}; }
  [[nodiscard]] virtual std::string plan_after(const ModelPoint& /*point*/,
                                               std::string_view /*pass*/) const {
    return "";
  }
};

std::unique_ptr<ModelEngine> make_interpreter_engine(int threads);

}  // namespace spikevote::language
