#include "language/engine.hpp"

#include <algorithm>

#include <mutex>
#include "language/interpret/interpreter.hpp"
#include "support/threads.hpp"

namespace spikevote::language {
namespace {

class InterpretedSimulations final : public Simulations {
 public:
  InterpretedSimulations(const Threads& threads, std::span<const Blueprint> blueprints)
      : threads_(threads),
        networks_(blueprints.size()),
        width_(2 * blueprints.front().point->program->results.size()),
        sums_(width_ * blueprints.size()) {
    threads_.for_each(networks_.size(), [&](std::size_t k) {
      networks_[k] = interpret(*blueprints[k].point->program, *blueprints[k].setting,
                               blueprints[k].run, blueprints[k].has_old_wiring);
    });
  }

  void run(std::span<Job> jobs) override {
    std::vector<Job> singles;
    for (const Job& job : jobs) {
      for (std::size_t k = 0; k < job.count; ++k) singles.emplace_back(job).network += k;
    }
    threads_.for_each(singles.size(), [&](std::size_t k) { run_one(singles[k]); });
    for (auto single = singles.begin(); Job& job : jobs) {
      for (const auto end = single + static_cast<std::ptrdiff_t>(job.count); single != end;
           ++single) {
        job.steps += single->steps;
        job.probed = std::move(single->probed);
        job.troubles.merge(single->troubles);
        std::ranges::copy(single->log, std::back_inserter(job.log));
      }
    }
  }

  Simulation& operator[](std::size_t network) override { return *networks_[network]; }
  [[nodiscard]] std::size_t size() const override { return networks_.size(); }

  std::vector<double> sums(std::size_t first, std::size_t count) override {
    return {sums_.data() + first * width_, sums_.data() + (first + count) * width_};
  }

  void set_sums(std::size_t first, std::span<const double> values) override {
    std::ranges::copy(values, sums_.data() + first * width_);
  }

 private:
  void run_one(Job& job) {
    networks_[job.network]->run(job);
    double* sums = sums_.data() + job.network * width_;
    for (std::size_t at = 0; job.adds_up && at < job.log.size(); at += 2) {
      if (job.log[at + 1] == 0) continue;
      sums[at % width_] += job.log[at];
      sums[at % width_ + 1] += 1;
    }
    if (!job.logs) job.log = {};
  }

  const Threads& threads_;
  std::vector<std::unique_ptr<HostSimulation>> networks_;
  std::size_t width_;
  std::vector<double> sums_;
};

class InterpreterEngine final : public ModelEngine {
 public:
  explicit InterpreterEngine(int threads) : threads_(threads) {}

  [[nodiscard]] std::size_t capacity() const override { return host_memory() / 4 * 3; }
  [[nodiscard]] std::size_t full_batch(const Point& /*point*/) const override {
    return std::size_t{4} * threads_.count();
  }
  [[nodiscard]] std::string backend() const override { return "reference"; }
  [[nodiscard]] std::string description() const override {
    return "interpreter, " + threads_.text();
  }

  /// A test keeps a copy of the state, and a statement one of what it sets.
  [[nodiscard]] Footprint footprint(const Point& any_point) const override {
    const ModelPoint& point = as_model(any_point);
    double floats = 0;
    for (int variable = 0; variable < std::ssize(point.program->variables); ++variable)
      floats += point.floats_of(variable);
    for (std::size_t k = 0; k < point.members.size(); ++k)
      floats += point.program->groups[k].sparse ? 4 * point.members[k] : 0;
    return {static_cast<std::size_t>(sizeof(float) * (floats + std::ranges::max(point.members)) +
                                     point.state_bytes)};
  }

  std::unique_ptr<Simulations> make(std::span<const Blueprint> blueprints) override {
    return std::make_unique<InterpretedSimulations>(threads_, blueprints);
  }

 private:
  Threads threads_;
};

}  // namespace

std::vector<std::vector<float>> Simulations::read_all(int variable) {
  std::vector<std::vector<float>> all;
  all.reserve(size());
  for (std::size_t k = 0; k < size(); ++k) all.push_back((*this)[k].read(variable));
  return all;
}

void Simulations::write_all(int variable, std::span<const std::vector<float>> values) {
  for (std::size_t k = 0; k < size(); ++k) (*this)[k].write(variable, values[k]);
}

std::unique_ptr<ModelEngine> make_interpreter_engine(int threads) {
  return std::make_unique<InterpreterEngine>(threads);
}

}  // namespace spikevote::language
