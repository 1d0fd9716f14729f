// How a GPU's threads are shared out.

#include <algorithm>
#include <bit>

#include "compile/plan.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

/// Enough for the largest population, and for the dense synapses that are replayed.
int threads_for(const Plan& plan) {
  if (plan.purpose == Purpose::make) return 256;
  const int cells = std::ranges::max(plan.sizes);
  if (cells > 2048) return 1024;
  double synapses = 0;
  for (const Group& group : plan.program.groups) {
    if (group.kind == Group::Kind::synapses)
      synapses += static_cast<double>(plan.cells(group.from)) * plan.cells(group.to);
  }
  const double wanted = std::clamp<double>(std::max<double>(cells, synapses / 64), 32, 256);
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(wanted))) *
         (plan.target.roomy ? 2 : 1);
}

}  // namespace

/// Each population starts where the last one ended, so that small ones run side by side.
void share_out_threads(Plan& plan) {
  plan.threads = plan.target.gpu ? threads_for(plan) : 1;
  int next = 0;
  for (int group = 0; group < std::ssize(plan.program.groups); ++group) {
    plan.first_threads.push_back(next);
    if (plan.program.groups[group].kind == Group::Kind::population)
      next = (next + round_up(plan.cells(group), 32)) % plan.threads;
  }
}

}  // namespace spikevote::compile
