#include "language/engine.hpp"

#include <algorithm>

#include "language/interpret/interpreter.hpp"

namespace spikevote::language {
namespace {

class HostSimulations final : public Simulations {
 public:
  HostSimulations(const Threads& threads, std::vector<std::unique_ptr<HostSimulation>> networks)
      : threads_(threads), networks_(std::move(networks)) {}

  void run(std::span<Job> jobs) override {
    threads_.for_each(jobs.size(),
                      [&](std::size_t k) { networks_[jobs[k].network]->run(jobs[k]); });
  }
  Simulation& operator[](std::size_t network) override { return *networks_[network]; }

  std::vector<std::vector<float>> read_all(int variable) override {
    std::vector<std::vector<float>> all;
    for (const auto& network : networks_) all.push_back(network->read(variable));
    return all;
  }
  void write_all(int variable, std::span<const std::vector<float>> values) override {
    for (std::size_t k = 0; k < networks_.size(); ++k) networks_[k]->write(variable, values[k]);
  }

 private:
  const Threads& threads_;
  std::vector<std::unique_ptr<HostSimulation>> networks_;
};

class InterpreterEngine final : public HostEngine {
 public:
  using HostEngine::HostEngine;

  [[nodiscard]] std::string backend() const override { return "reference"; }
  [[nodiscard]] std::string description() const override {
    return "interpreter, " + threads().text();
  }

  /// A test keeps a copy of the state, and a statement one of what it sets.
  [[nodiscard]] Footprint footprint(const Point& any_point) const override {
    const ModelPoint& point = as_model(any_point);
    double floats = 0;
    for (int variable = 0; variable < std::ssize(point.program->variables); ++variable)
      floats += point.floats_of(variable);
    for (std::size_t k = 0; k < point.members.size(); ++k)
      floats += point.program->groups[k].sparse ? 2 * point.members[k] : 0;
    return {static_cast<std::size_t>(sizeof(float) * (floats + std::ranges::max(point.members)) +
                                     point.state_bytes)};
  }

 private:
  std::unique_ptr<HostSimulation> make_one(const Blueprint& blueprint) override {
    return interpret(*blueprint.point->program, *blueprint.setting, blueprint.run);
  }
};

}  // namespace

std::unique_ptr<Simulations> HostEngine::make(std::span<const Blueprint> blueprints) {
  std::vector<std::unique_ptr<HostSimulation>> networks(blueprints.size());
  threads_.for_each(networks.size(), [&](std::size_t k) { networks[k] = make_one(blueprints[k]); });
  return std::make_unique<HostSimulations>(threads_, std::move(networks));
}

std::unique_ptr<ModelEngine> make_interpreter_engine(int threads) {
  return std::make_unique<InterpreterEngine>(threads);
}

}  // namespace spikevote::language
