#include "language/ir/print.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compile/plan.hpp"

namespace spikevote::compile {
namespace {

std::string heading_of(const Plan& plan, const Loop& loop) {
  using enum Loop::Kind;
  if (loop.kind == barrier) return loop.scope == Scope::team ? "barrier for the team" : "barrier";
  if (loop.kind == list) return fmt::format("make list {}", loop.events);
  if (loop.kind == post) return "one warp:";
  if (loop.kind == shared) return "shared:";
  std::string text =
      (loop.kind == catch_up ? "catch up " : "for ") + plan.program.groups[loop.group].name;
  if (loop.events != none)
    text += fmt::format(", the {} of list {}", loop.by_column ? "columns" : "rows", loop.events);
  if (loop.crew.size > 1)
    text += fmt::format(", on {} warps from {}", loop.crew.size, loop.crew.first);
  return text + ":";
}

std::string loops_text(const Plan& plan, const Loops& loops, const std::string& margin) {
  std::string text;
  for (const Loop& loop : loops) {
    if (loop.kind == Loop::Kind::control) {
      text += language::to_text(plan.program, loop.first(), margin) +
              loops_text(plan, loop.body, margin + "  ");
      if (!loop.otherwise.empty())
        text += margin + "otherwise:\n" + loops_text(plan, loop.otherwise, margin + "  ");
      continue;
    }
    text += margin + heading_of(plan, loop) + "\n";
    for (const auto& [statement, events] : loop.lines) {
      text += language::to_text(plan.program, statement, margin + "  ");
      if (events != none) text.insert(text.size() - 1, fmt::format(", with list {}", events));
    }
  }
  return text;
}

}  // namespace

std::string to_text(const Plan& plan) {
  const Schedule& schedule = plan.schedule;
  std::string text;
  if (schedule.trial.empty() && schedule.step.empty()) {
    text = "prologue:\n" + language::to_text(plan.program, plan.prologue, "  ") +
           language::to_text(plan.program);
  } else {
    text =
        fmt::format("prologue:\n{}step:\n{}trial:\n{}", loops_text(plan, schedule.prologue, "  "),
                    loops_text(plan, schedule.step, "  "), loops_text(plan, schedule.trial, "  "));
  }
  for (const auto& [group, deferral] : plan.deferrals)
    text += fmt::format("replay of {}:\n{}", plan.program.groups[group].name,
                        language::to_text(plan.program, deferral.replay, "  "));
  return text;
}

}  // namespace spikevote::compile
