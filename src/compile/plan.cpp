#include "compile/plan.hpp"

#include <algorithm>

#include "compile/passes/analysis.hpp"

namespace spikevote::compile {
namespace {

/// The constants that differ from run to run.
std::set<int> random_constants(const Program& program) {
  std::set<int> random;
  for_each_statement(program.constants, [&](const Statement& statement) {
    const bool draws =
        std::ranges::any_of(program.graph.schedule(statement.roots()),
                            [&](NodeId id) { return program.graph[id].is(Operation::random); });
    if (!draws && !program.groups[statement.group].sparse &&
        !overlap(variables_read(program.graph, statement), random))
      return;
    for (const Assignment& set : statement.sets) random.insert(set.variable);
  });
  return random;
}

struct Pass {
  const char* name;
  void (*run)(Plan&);
  bool Options::* wanted = nullptr;
};

constexpr std::array passes{
    // With `learning` and the sizes known, whole branches go, so every later pass sees less.
    Pass{"specialise", specialise},
    Pass{"rings", read_rings_in_place, &Options::read_in_place},
    Pass{"dead-code", drop_dead_code, &Options::drop_dead},
    Pass{"watch", watch_cells},
    Pass{"send-ahead", send_spikes_ahead, &Options::send_ahead},
    Pass{"post", post_spikes, &Options::follow_events},
    Pass{"defer", defer_synapses, &Options::defer},
    // Only deferral knows which rows a trial has touched.
    Pass{"untouched", spare_untouched_rows, &Options::skip},
    // What deferral records is now computed by populations, so it can be hoisted too.
    Pass{"hoist", hoist_invariants, &Options::hoist},
    // Hoisting can put a variable in a branch's condition, and each lane has its own of that.
    Pass{"flatten", flatten_branches},
    Pass{"tallies", keep_tallies, &Options::skip},
    Pass{"loops", form_loops},
    Pass{"barriers", insert_barriers},
    // The loops between two barriers run side by side.
    Pass{"warps", share_out_warps},
};

}  // namespace

std::unique_ptr<Plan> make_plan(const Program& model, const Shape& shape, Purpose purpose,
                                std::vector<int> probed, Watch watch, std::string_view last) {
  auto plan = std::make_unique<Plan>(
      Plan{model, shape, shape.team, shape.options, purpose, std::move(probed), std::move(watch)});
  plan->model_variables = static_cast<int>(model.variables.size());
  plan->random_constants = random_constants(model);

  Options& options = plan->options;
  if (purpose == Purpose::make) {
    options.drop_dead = false;
    const int threads = shape.team.has_crews ? 1024 : 256;
    if (!shape.team.is_lane() && shape.team.blocks == 1)
      plan->team = {.threads = shape.target.gpu ? threads : 1};
  }
  // A lane has too few synapses to gain from lists. Deferral keeps its history in one block.
  if (plan->team.is_lane()) options.follow_events = false;
  if (plan->team.is_lane() || plan->team.blocks > 1) options.defer = false;

  for (const Pass& pass : passes) {
    if (pass.wanted == nullptr || options.*pass.wanted) pass.run(*plan);
    if (pass.name == last) break;
  }
  return plan;
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  for (const Pass& pass : passes) names.emplace_back(pass.name);
  return names;
}

}  // namespace spikevote::compile
