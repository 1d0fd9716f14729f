#include "language/limits.hpp"

#include <fmt/format.h>

#include <cmath>

#include <algorithm>
#include "language/failure.hpp"
#include "language/structure.hpp"
#include "support/error.hpp"

namespace spikevote::language {
namespace {

std::vector<std::string> changed_keys(const Program& program, const Values& values,
                                      NodeId culprit) {
  std::vector<std::string> keys = keys_behind(program, {culprit});
  std::erase_if(keys, [&](const std::string& key) { return values.is_default(key); });
  return keys;
}

std::string with_key(const Values& values, const std::string& key, const std::string& message) {
  return fmt::format("with {} = {}:\n{}", key, to_text(values[key]), message);
}

/// If the study has changed a key behind the expression, the error names where it did.
[[noreturn]] void refuse(const Program& program, const Values& values, NodeId culprit,
                         const std::string& message) {
  const std::vector<std::string> keys = changed_keys(program, values, culprit);
  if (keys.empty()) throw LocatedError(message);
  throw KeyError(keys, with_key(values, keys.front(), message));
}

/// How long some statements take. With `surely`, at least; otherwise at a guess.
Length length_of(const Program& program, const Statements& statements, const Setting& setting,
                 const Values& values, bool surely, double repeats = 1) {
  Length total;
  for (const Statement& statement : statements) {
    if (!statement.is_loop() && (surely || statement.kind != Statement::Kind::branch)) continue;
    double times = statement.kind == Statement::Kind::branch ? 0.5 : 100;
    const bool known = statement.length != none && program.graph[statement.length].is_fixed();
    if (known) times = setting.value_of(program.graph, statement.length);
    if (std::isnan(times) || times < 0 || times > most::trial_steps) {
      if (surely)
        refuse(program, values, statement.length, describe_count(program, statement.at, times));
      times = 0;
    }
    if (surely && (!known || statement.condition != none || times == 0)) continue;
    if (statement.condition != none) times /= 2;
    const Length inner =
        length_of(program, statement.body, setting, values, surely, repeats * times);
    total.steps += times * (statement.kind == Statement::Kind::run ? 1 : inner.steps);
    total.passes += statement.kind == Statement::Kind::repeat ? times * (1 + inner.passes) : 0;
    if (surely && repeats * std::max(total.steps, total.passes) > most::trial_steps)
      refuse(program, values, statement.length, describe_count(program, statement.at, HUGE_VAL));
  }
  return total;
}

}  // namespace

void check_limits(const Program& program, const Setting& setting, const Values& values) {
  for (const Group& group : program.groups) {
    const float steps = group.delay == none ? 0 : setting.value_of(program.graph, group.delay);
    if (steps >= 0 && steps <= most::delay_steps) continue;
    const std::string found = steps < 0 ? "negative" : fmt::format("{} steps", steps);
    refuse(program, values, group.delay,
           program.source->cite(
               group.delay_at,
               fmt::format("this delay is {}, but must be from 0 to the limit of {} steps", found,
                           most::delay_steps)));
  }
  length_of(program, program.trial, setting, values, true);
}

std::vector<Doubt> objections_to(const Program& program, const Setting& setting,
                                 const Values& values) {
  std::vector<Doubt> all;
  for (const std::string& text : program.objections) all.push_back({"", text, true});
  for (const auto& [op, at, node, is_drawn] : program.fixed_draws) {
    const float value = setting.value_of(program.graph, node);
    // A rate times dt can come to 1 but for its rounding.
    const bool is_sound = value >= 0 && (op == Op::poisson || value <= 1 + 0x1p-22F);
    if (is_sound || setting.value_of(program.graph, is_drawn) == 0) continue;
    const std::string text = program.source->cite(
        at, op == Op::poisson
                ? fmt::format("the mean of poisson is {:g} here, but can't be under 0", value)
                : fmt::format("this chance is {:g}, but must be from 0 to 1. For a count of events "
                              "that can be more than one in a step, use poisson(mean)",
                              value));
    const std::vector<std::string> keys = changed_keys(program, values, node);
    all.push_back(keys.empty() ? Doubt{"", text, true}
                               : Doubt{keys.front(), with_key(values, keys.front(), text), true});
  }
  return all;
}

Length likely_length(const Program& program, const Setting& setting, const Values& values) {
  return length_of(program, program.trial, setting, values, false);
}

}  // namespace spikevote::language
