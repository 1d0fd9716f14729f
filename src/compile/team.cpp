// Chooses who runs a network, from rough counts of the instructions in a step.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <utility>
#include "compile/passes/analysis.hpp"
#include "support/portable.hpp"
#include "support/text.hpp"

namespace spikevote::compile {
namespace {

using language::ModelPoint;

/// A network's size, and the instructions that one of its steps takes.
struct Work {
  Work(const ModelPoint& point, int width) {
    const Program& program = *point.program;
    std::vector<double> members;
    for (int k = 0; k < std::ssize(program.groups); ++k) {
      const Group& group = program.groups[k];
      const bool joins = group.kind == Group::Kind::synapses;
      members.push_back(joins ? point.members[group.from] * point.members[group.to]
                              : point.members[k]);
      if (joins) pairs += members.back();
      if (joins && !group.sparse) dense += members.back();
      if (group.kind != Group::Kind::population) continue;
      cells += members.back();
      most_cells = std::max(most_cells, members.back());
    }
    for (const Variable& variable : program.variables) {
      if (variable.kind > Variable::Kind::trial_state || variable.ring_of != none) continue;
      floats += members[variable.group];
      if (program.groups[variable.group].kind == Group::Kind::population)
        cell_floats += members[variable.group];
    }
    for_each_statement(program.step, [&](const Statement& statement) {
      const double each = instructions_for(program.graph, statement);
      const double count = members[statement.group];
      in_a_lane += each * count;
      // A block visits only the synapses of cells with an event, but must list those first.
      const bool is_gated = program.groups[statement.group].kind == Group::Kind::synapses &&
                            statement.condition != none;
      in_a_block += each * std::ceil((is_gated ? count / 20 : count) / width) + (is_gated ? 50 : 2);
    });
  }

  static double instructions_for(const Graph& graph, const Statement& statement) {
    double count = 1;
    const auto is_fixed = [&](NodeId id) { return graph[id].is_fixed(); };
    for (const NodeId id : graph.schedule(statement.roots(), is_fixed)) {
      const Node& node = graph[id];
      if (node.is_fixed()) continue;
      count += 1 + (node.is(Operation::random) ? 40 : 0) + (node.is(Operation::costly) ? 15 : 0);
    }
    return count;
  }

  double cells = 0;
  double most_cells = 0;   ///< Of one population.
  double pairs = 0;        ///< Of cells, that synapses could join.
  double dense = 0;        ///< Synapses without a `where`.
  double floats = 0;       ///< If all synapses were dense.
  double cell_floats = 0;  ///< Of those, the cells' own.
  double in_a_lane = 1;
  double in_a_block = 1;
};

/// Whether two networks of one point can take different steps, which SIMD lanes can't.
bool has_loops_that_differ(const Program& program) {
  std::set<int> differing;
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    if (program.variables[variable].kind == Variable::Kind::state) differing.insert(variable);
  }
  bool found = false;
  const std::function<void(const Statements&, bool)> spread = [&](const Statements& statements,
                                                                  bool under_a_difference) {
    for (const Statement& statement : statements) {
      const auto draws = [&](NodeId id) { return program.graph[id].is(Operation::random); };
      const bool differs = under_a_difference || program.groups[statement.group].sparse ||
                           overlap(variables_read(program.graph, statement), differing) ||
                           std::ranges::any_of(program.graph.schedule(statement.roots()), draws);
      found = found || (differs && statement.is_loop());
      for (const Assignment& set : statement.sets) {
        if (differs) differing.insert(set.variable);
      }
      spread(statement.body, differs);
      spread(statement.otherwise, differs);
    }
  };
  for (std::size_t before = SIZE_MAX;
       std::exchange(before, differing.size()) != differing.size();) {
    for (const Statements* section : program.sections()) spread(*section, false);
  }
  return found;
}

/// Empty if a lane can run it.
std::string_view obstacle_to_a_lane(const ModelPoint& point, const Work& work, Target target) {
  const Program& program = *point.program;
  if (work.floats + work.pairs > (target.gpu ? 600 : 1200)) return "it is too large for a lane";
  if (!point.probed_variables().empty()) return "a lane can't record trials or steps";
  for (const Variable& variable : program.variables) {
    if (variable.ring_of != none) return "a lane can't hold a delay";
  }
  for (int group = 0; group < std::ssize(program.groups); ++group) {
    if (!program.is_plainly_tested(group))
      return R"(a lane can't hold the synapses of a "connect", or their own delays)";
  }
  bool sums_a_sparse_row = false;
  for (const Statements* section : program.sections()) {
    for_each_statement(*section, [&](const Statement& statement) {
      sums_a_sparse_row |= statement.outgoing && statement.fold == Fold::sum &&
                           program.groups[statement.group].sparse;
    });
  }
  if (sums_a_sparse_row) return "a lane can't reduce over outgoing synapses with a \"where\"";
  if (target.gpu) return "";
  if (point.runs_apart()) return "SIMD lanes can't be driven or recorded one by one";
  return has_loops_that_differ(program) ? "SIMD lanes can't take trials of different lengths" : "";
}

bool is_faster_in_a_lane(const Work& work, Target target, Demand demand) {
  if (!target.gpu)
    return work.in_a_lane / std::min<double>(demand.runs, target.width) < 0.9 * work.in_a_block;
  // A multiprocessor issues four instructions in a cycle, and a warp one in about four cycles.
  const auto cycles = [&](double warps) { return std::max(4.0, warps / (4 * target.cores)); };
  const auto networks = static_cast<double>(demand.networks);
  const double spilling = work.floats > 64 ? 1.5 : 1;
  return spilling * work.in_a_lane * cycles(networks / 32) < work.in_a_block * cycles(networks);
}

/// As many as have enough work to outweigh their meetings, and as the hardware has to spare.
int blocks_for(const Work& work, Target target, Demand demand) {
  const double size = std::max(work.cells, work.dense / 400);
  if (size < 3000) return 1;
  const double spare = target.cores / std::max<double>(demand.networks, 1);
  const double useful = std::min(size / (target.gpu ? 500 : 2000), work.most_cells / 32);
  const int blocks = static_cast<int>(std::max(std::min(spare, useful), 1.0));
  if (!target.gpu) return blocks;
  // A cluster's barrier is so much quicker that only far more blocks can beat it.
  if (target.cluster > 0 && blocks < 4 * target.cluster)
    return static_cast<int>(std::bit_floor<unsigned>(std::min(blocks, target.cluster)));
  return blocks;
}

/// Enough threads for the largest population, and for the dense synapses that are replayed.
Team team_of(int blocks, const Work& work, Target target, Demand demand) {
  if (!target.gpu) return {.blocks = blocks};
  const double share = work.most_cells / blocks;
  // With 512 threads, each has 128 registers for its cells.
  if (blocks > 1 || share > 2048)
    return {.blocks = blocks,
            .threads = share > 16 * 512 ? 1024 : 512,
            .roomy = true,
            .has_crews = true};
  const bool roomy = std::cmp_less_equal(demand.networks, target.cores);
  // Where blocks fill the card, fewer warps repeat less of the shared work.
  double cells = !roomy && share <= 64 ? 32 : share;
  if (!roomy && work.pairs <= 4 * share) cells = std::min(cells, 128.0);
  const double wanted = std::clamp<double>(std::max(cells, work.pairs / 64), 32, 256);
  return {
      .threads = static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted))) * (roomy ? 2 : 1),
      .roomy = roomy};
}

}  // namespace

TeamChoice choose_team(const ModelPoint& point, Target target, Demand demand) {
  const Work work(point, target.width);
  const std::string_view obstacle = obstacle_to_a_lane(point, work, target);
  const Team lane{.kind = Team::Kind::lane, .threads = target.gpu ? 64 : 1};

  if (demand.team == Demand::one_lane && obstacle.empty()) return {lane, "you asked for that"};
  if (demand.team > 0) {
    const int blocks = std::min(demand.team, target.cores);
    return {team_of(blocks, work, target, demand),
            blocks == demand.team ? "you asked for that" : "the hardware has no more"};
  }
  if (obstacle.empty() && is_faster_in_a_lane(work, target, demand))
    return {lane, "it has too few cells to fill more"};

  const int blocks = blocks_for(work, target, demand);
  std::string_view reason = obstacle.empty() ? "a lane would be slower" : obstacle;
  if (blocks > 1) {
    reason = "it is large, and there are too few networks to fill the hardware";
  } else if (demand.team != Demand::one_lane && blocks_for(work, target, {.networks = 1}) > 1) {
    reason = "there are networks enough to fill the hardware";
  }
  return {team_of(blocks, work, target, demand), std::string(reason)};
}

}  // namespace spikevote::compile
