#include "compile/plan.hpp"

#include <algorithm>

#include "compile/analysis.hpp"

namespace spikevote::compile {
namespace {

/// The constants that differ from run to run.
std::set<int> random_constants(const Program& program) {
  std::set<int> random;
  for (const Statement& statement : program.constants) {
    const bool draws =
        std::ranges::any_of(program.graph.schedule(statement.roots()),
                            [&](NodeId id) { return program.graph[id].is(Operation::random); });
    if (!draws && !program.groups[statement.group].sparse &&
        !overlap(variables_read(program.graph, statement), random))
      continue;
    for (const Assignment& set : statement.sets) random.insert(set.variable);
  }
  return random;
}

}  // namespace

std::unique_ptr<Plan> make_plan(const Program& model, const language::Setting& setting,
                                Target target, Options options, Purpose purpose,
                                std::vector<int> probed) {
  auto plan = std::make_unique<Plan>(Plan{model, target, options, purpose, std::move(probed)});
  plan->model_variables = static_cast<int>(model.variables.size());
  plan->random_constants = random_constants(model);
  // With `learning` and the sizes known, whole branches go, so every later step sees less.
  specialise(*plan, setting);
  if (options.drop_dead && purpose != Purpose::make) drop_dead_code(*plan);
  if (options.defer) defer_synapses(*plan);
  // Only deferral knows which rows a trial has touched.
  if (options.skip) spare_untouched_rows(*plan);
  // What deferral records is now computed by populations, so it can be hoisted too.
  if (options.hoist) hoist_invariants(*plan);
  form_loops(*plan);
  share_out_threads(*plan);
  return plan;
}

}  // namespace spikevote::compile
