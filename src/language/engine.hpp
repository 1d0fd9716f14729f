#pragma once

#include "language/job.hpp"
#include "language/point.hpp"
#include "support/threads.hpp"

namespace spikevote::language {

/// What a network is made from.
struct Blueprint {
  const ModelPoint* point;
  const Setting* setting;
  std::uint32_t run;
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
  [[nodiscard]] virtual Simulation& operator[](std::size_t network) = 0;

  /// One variable of every network.
  [[nodiscard]] virtual std::vector<std::vector<float>> read_all(int variable) = 0;
  virtual void write_all(int variable, std::span<const std::vector<float>> values) = 0;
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
  /// The code that it compiles for learning trials, if it does.
  [[nodiscard]] virtual std::string source(const ModelPoint& /*point*/) const { return ""; }
};

/// Spreads networks over the CPU's threads.
class HostEngine : public ModelEngine {
 public:
  explicit HostEngine(int threads) : threads_(threads) {}

  [[nodiscard]] std::size_t capacity() const override { return host_memory() / 4 * 3; }
  [[nodiscard]] std::size_t full_batch() const override {
    return std::size_t{4} * threads_.count();
  }
  [[nodiscard]] std::unique_ptr<Simulations> make(std::span<const Blueprint> blueprints) override;

 protected:
  /// It is called on several threads at once.
  [[nodiscard]] virtual std::unique_ptr<HostSimulation> make_one(const Blueprint& blueprint) = 0;
  [[nodiscard]] const Threads& threads() const { return threads_; }

 private:
  Threads threads_;
};

std::unique_ptr<ModelEngine> make_interpreter_engine(int threads);

}  // namespace spikevote::language
