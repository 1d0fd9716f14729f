#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compile/plan.hpp"
#include "support/text.hpp"

namespace spikevote::compile {
namespace {

struct Visits {
  std::set<int> by_event;  ///< Lines.
  std::set<int> all;
};

Visits visits_to(const Plan& plan, int group) {
  Visits visits;
  for_each_loop(plan.schedule.step, [&](const Loop& loop) {
    for (const auto& [statement, events] : loop.lines) {
      if (statement.group != group || statement.kind == Statement::Kind::catch_up) continue;
      (events != none || loop.events != none ? visits.by_event : visits.all)
          .insert(plan.program.source->line_number(statement.at));
    }
  });
  return visits;
}

std::string lines(const std::set<int>& numbers) {
  return fmt::format("line{} {}", numbers.size() == 1 ? "" : "s", fmt::join(numbers, ", "));
}

}  // namespace

std::string explain(const Plan& plan, int synapses) {
  const Visits visits = visits_to(plan, synapses);
  const auto line_of = [&](Offset at) { return plan.program.source->line_number(at); };
  std::vector<std::string> parts;
  if (plan.shape.masked.contains(synapses))
    parts.emplace_back("They are held as a full matrix with a mask");
  if (std::ranges::any_of(plan.futures, [&](int future) {
        return plan.program.variables[future].ring_of == synapses;
      }))
    parts.emplace_back("A spike is sent ahead to all its targets at once");
  if (!visits.by_event.empty())
    parts.push_back("Only those of cells with an event are visited at " + lines(visits.by_event));
  if (const auto found = plan.deferrals.find(synapses); found != plan.deferrals.end()) {
    const Deferral& deferral = found->second;
    std::set<int> deferred;
    for (const Statement& statement : deferral.replay) deferred.insert(line_of(statement.at));
    parts.push_back(
        fmt::format("They defer {} for up to {} turns{}", lines(deferred), deferral.steps,
                    deferral.busy == none ? "" : ", and skip the rows of silent cells"));
  }
  if (!visits.all.empty()) parts.push_back("All are visited at " + lines(visits.all));
  if (const auto found = plan.obstacles.find(synapses); found != plan.obstacles.end())
    parts.push_back(fmt::format("They can't be deferred, because line {} {}",
                                line_of(found->second.first), found->second.second));
  return parts.empty() ? "The step doesn't use them"
                       : fmt::format("{}", fmt::join(parts, ".\n    "));
}

std::string explain_team(const Shape& shape) {
  const Team& team = shape.team;
  std::string who = counted(team.blocks, "thread");
  if (shape.target.gpu)
    who = fmt::format("{} of {} threads", counted(team.blocks, "block"), team.threads);
  if (team.is_lane()) who = shape.target.gpu ? "1 thread" : "1 SIMD lane";
  return fmt::format("{} for each network, because {}", who, shape.reason);
}

}  // namespace spikevote::compile
