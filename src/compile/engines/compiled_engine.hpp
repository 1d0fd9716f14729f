#pragma once

#include "compile/engines/machine.hpp"
#include "language/engine.hpp"

namespace spikevote::compile {

/// What the engines for a CPU and a GPU share.
class CompiledEngine : public language::ModelEngine {
 public:
  [[nodiscard]] Footprint footprint(const Point& point) const override {
    const language::ModelPoint& own = language::as_model(point);
    return {modules->of(own).bytes(own) + 64 + 16 * own.program->results.size()};
  }

  void prepare(const Point& point) override { modules->prepare(language::as_model(point)); }

  std::unique_ptr<language::Simulations> make(
      std::span<const language::Blueprint> blueprints) override;

  [[nodiscard]] std::string describe_synapses(const language::ModelPoint& point,
                                              int group) const override {
    return explain(*modules->of(point)[Purpose::learn].plan, group);
  }

  [[nodiscard]] std::string describe_team(const language::ModelPoint& point) const override {
    return explain_team(modules->of(point).shape);
  }

  [[nodiscard]] std::string source(const language::ModelPoint& point) const override {
    return modules->of(point)[Purpose::learn].source;
  }

  [[nodiscard]] std::vector<std::string> passes() const override { return pass_names(); }

  [[nodiscard]] std::string plan_after(const language::ModelPoint& point,
                                       std::string_view pass) const override {
    const Module& module = modules->of(point);
    return to_text(*make_plan(module.model, module.shape, Purpose::learn,
                              module[Purpose::learn].plan->probed, {}, pass));
  }

 protected:
  [[nodiscard]] const Team& team_of(const Point& point) const {
    return modules->of(language::as_model(point)).shape.team;
  }

  std::shared_ptr<const Modules> modules;
  std::unique_ptr<const Machine> machine;
};

}  // namespace spikevote::compile
