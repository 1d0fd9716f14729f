#include "compile/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

std::set<int> binary_variables(const Program& program) {
  std::set<int> binary;
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    if (program.group_of(variable).kind == Group::Kind::population) binary.insert(variable);
  }
  const auto keeps_it_so = [&](const Statement& statement, NodeId value) {
    if (statement.kind == Statement::Kind::gather) return false;
    if (statement.kind == Statement::Kind::read_ring) return binary.contains(statement.ring);
    const Node& node = program.graph[value];
    return node.is(Operation::truth) || program.graph.is(value, 0) || program.graph.is(value, 1) ||
           (node.op == Op::load && binary.contains(node.id));
  };
  for (std::size_t before = 0; before != binary.size();) {
    before = binary.size();
    for (const Statements* section : program.sections()) {
      for_each_statement(*section, [&](const Statement& statement) {
        for (const auto& [variable, value] : statement.sets) {
          if (!keeps_it_so(statement, value)) binary.erase(variable);
        }
      });
    }
  }
  return binary;
}

/// A full matrix needs no indices, and its rules can be deferred in tiles. A probe takes synapses
/// in the order of their list, so it rules the matrix out.
bool suits_a_mask(const language::ModelPoint& point, int group, double pairs) {
  for (const int variable : point.probed_variables()) {
    if (point.program->variables[variable].group == group) return false;
  }
  return point.program->is_plainly_tested(group) &&
         point.members[group] >= (pairs <= 20'000 ? 0.3 : 0.6) * pairs;
}

/// Rounding lets points with nearly the same wiring share their code.
int nearest_power_of_two(double length) {
  return 1 << std::lround(std::log2(std::clamp(length, 1.0, 1e6)));
}

}  // namespace

Shape::Shape(const language::ModelPoint& point, Target machine, Demand demand, Options chosen)
    : target(machine), options(chosen) {
  const Program& program = *point.program;
  TeamChoice choice = choose_team(point, target, demand);
  team = choice.team;
  reason = std::move(choice.reason);
  // A program that drives networks may set a state to anything.
  if (!point.is_driven) binary = binary_variables(program);

  for (const Group& group : program.groups)
    cells.push_back(group.cells == none ? 1 : point.settings.front().cells(group));
  for (int k = 0; k < std::ssize(program.groups); ++k) {
    const Group& group = program.groups[k];
    int& stride = strides.emplace_back(1);
    Lengths& usual = lengths.emplace_back();
    if (group.kind == Group::Kind::population) stride = team.blocks * share(k);
    if (group.kind != Group::Kind::synapses) continue;

    const int columns = cells[group.to];
    const bool is_narrow = team.is_lane() || (target.gpu && columns < target.width);
    stride = is_narrow ? columns : round_up(columns, target.width);
    if (team.blocks > 1) stride = team.blocks * share(group.to);
    if (!group.sparse) continue;

    const double pairs = static_cast<double>(cells[group.from]) * columns;
    if (team.is_lane() || (options.mask && suits_a_mask(point, k, pairs))) {
      masked.insert(k);
      continue;
    }
    usual.row = nearest_power_of_two(point.members[k] / cells[group.from] / team.blocks);
    usual.column = nearest_power_of_two(point.members[k] / columns);
    if (group.has_own_delays()) usual.delay_rows = round_up(point.delay_rows[k], 8);
    if (team.has_crews) usual.parts = std::clamp(usual.row / 32, 1, std::min(team.warps(), 8));
  }
}

int Shape::share(int population) const {
  if (team.is_lane()) return cells[population];
  return round_up(divide_up(cells[population], team.blocks), 32);
}

std::string Shape::key() const {
  std::string text = fmt::format("{} {} {} {} {} {} {}", team.is_lane(), team.blocks, team.threads,
                                 team.roomy, team.has_crews, cells, masked);
  for (const Lengths& usual : lengths)
    text += fmt::format(" {} {} {}", usual.row, usual.column, usual.delay_rows);
  return text;
}

}  // namespace spikevote::compile
