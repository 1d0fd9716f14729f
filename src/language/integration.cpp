#include "language/integration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.hpp"

namespace spikevote::language {
namespace {

using NamesByMethod = std::map<std::string, std::vector<std::string>>;

void add_names(NamesByMethod& all, const Program& program, const Setting& setting,
               const System& system) {
  const Integrator integrator =
      program.integrator_of(system.variables.front().first).value_or(setting.integrator);
  for (const auto& [variable, method] : system.variables) {
    const std::array words{method == System::Method::exact
                               ? "exactly"
                               : "by the second-order exponential midpoint rule",
                           "by Euler's method", "by the exponential Euler method",
                           "by the fourth-order Runge-Kutta method"};
    std::vector<std::string>& names = all[words.at(static_cast<int>(integrator))];
    if (std::ranges::count(names, program.name_of(variable)) == 0)
      names.push_back(program.name_of(variable));
  }
}

std::string text_of(const NamesByMethod& all) {
  std::vector<std::string> parts;
  for (const auto& [method, names] : all) parts.push_back(listed(names) + " " + method);
  return fmt::format("{}", fmt::join(parts, ", and "));
}

}  // namespace

std::vector<std::string> describe_systems(const Program& program, const Setting& setting) {
  std::vector<std::string> lines;
  for (const System& system : program.systems) {
    NamesByMethod names;
    add_names(names, program, setting, system);
    lines.push_back(fmt::format("Line {} integrates {}", program.source->line_number(system.at),
                                text_of(names)));
  }
  std::vector<std::string> carried;
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    const int carry = program.variables[variable].carry;
    if (carry != none && program.variables[carry].kind != Variable::Kind::absent)
      carried.push_back(program.name_of(variable));
  }
  if (!carried.empty())
    lines.push_back("A second float keeps the small changes of " + listed(carried));
  return lines;
}

std::string describe_methods(const Program& program, const Setting& setting) {
  NamesByMethod names;
  for (const System& system : program.systems) add_names(names, program, setting, system);
  return names.empty() ? "" : "We integrated " + text_of(names) + ". ";
}

}  // namespace spikevote::language
