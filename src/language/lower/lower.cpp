#include "language/lower/lower.hpp"

#include <utility>
#include "language/check/checker.hpp"

namespace spikevote::language {

namespace {

struct Lowering {
  const char* name;
  void (*run)(Program&);
};

constexpr std::array lowerings{
    // Every later rule that asks whether parameters decide a value now sees through constants.
    Lowering{"known-values", write_out_known_values},
    Lowering{"wiring", choose_wiring},
    Lowering{"steps", count_steps},
    Lowering{"empty-measures", leave_out_empty_measures},
    // An index is checked once, before the integrators copy it into their stages.
    Lowering{"checks", add_checks},
    Lowering{"equations", integrate_equations},
    // The integrators have moved `t` to the middle of the step, and that sum is exact too.
    Lowering{"clock", make_clock_exact},
    Lowering{"delays", add_delay_rings},
    Lowering{"spike-counters", count_spikes},
    Lowering{"regroup", regroup},
    // These two compare values, which would keep regroup() from touching them.
    Lowering{"carries", carry_lost_digits},
    Lowering{"finiteness", check_finiteness},
    Lowering{"crossing-reads", separate_crossing_reads},
};

Program assembled(const ModelText& text, const Choices& choices, bool with_statements) {
  const auto source = std::make_shared<Source>(text.source());
  return {source,
          std::make_shared<syntax::Model>(assemble(text, choices, *source, with_statements))};
}

}  // namespace

Program read_keys(const ModelText& text, const Choices& choices) {
  Program program = assembled(text, choices, false);
  Checker(*program.written, program).name_groups();
  return program;
}

Program read_model(const ModelText& text, const Choices& choices, std::string_view last) {
  Program program = assembled(text, choices, true);
  Checker(*program.written, program).check();
  for (std::string_view done = "checker"; const Lowering& lowering : lowerings) {
    if (std::exchange(done, lowering.name) == last) break;
    lowering.run(program);
  }
  return program;
}

std::vector<std::string> lowering_names() {
  std::vector<std::string> names{"checker"};
  for (const Lowering& lowering : lowerings) names.emplace_back(lowering.name);
  return names;
}

}  // namespace spikevote::language
