#include "language/lower/lower.hpp"

#include "language/check/checker.hpp"

namespace spikevote::language {

Program read_model(const std::string& name, std::string_view text) {
  Program program{.source = std::make_shared<Source>(name, text)};
  const syntax::Model model = syntax::parse(*program.source);
  Checker(model, program).check();
  // Every later rule that asks whether parameters decide a value now sees through constants.
  write_out_known_values(program);
  count_steps(program);
  leave_out_empty_measures(program);
  // An index is checked once, before the integrators copy it into their stages.
  add_checks(program);
  integrate_equations(program);
  // The integrators have moved `t` to the middle of the step, and that sum is exact too.
  make_clock_exact(program);
  add_delay_rings(program);
  count_spikes(program);
  regroup(program);
  // These two compare values, which would keep regroup() from touching them.
  carry_lost_digits(program);
  check_finiteness(program);
  separate_crossing_reads(program);
  return program;
}

}  // namespace spikevote::language
