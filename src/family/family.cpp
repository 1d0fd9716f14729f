#include "family/family.hpp"

#include <algorithm>
#include <cmath>

namespace spikevote {

std::size_t phase_index(const std::vector<Phase>& phases, int block) {
  std::size_t index = 0;
  while (index + 1 < phases.size() && block >= phases[index].blocks)
    block -= phases[index++].blocks;
  return index;
}

double PhaseOutline::fact(const std::string& name) const {
  const auto found = facts.find(name);
  return found == facts.end() ? std::nan("") : found->second;
}

std::pair<double, double> Point::effort_before(Position position) const {
  using Step = Position::Step;
  double trials = 0;
  double work = 0;
  int blocks_left = position.block;
  for (std::size_t k = 0; k < phases.size(); ++k) {
    const std::int64_t test = outlines[k].test_trials;
    const int blocks = std::min(blocks_left, phases[k].blocks);
    std::int64_t own = blocks * (test + outlines[k].learning_trials);
    const bool current = blocks_left < phases[k].blocks || k + 1 == phases.size();
    if (current && position.step != Step::testing) own += test;
    if (current && position.step != Step::tracing) own += position.done;
    trials += static_cast<double>(own);
    work += static_cast<double>(own) * outlines[k].trial_work;
    if (current) break;
    blocks_left -= blocks;
  }
  return {trials, work};
}

std::int64_t Point::learning_trials_before(int block) const {
  std::int64_t trials = 0;
  for (std::size_t k = 0; k < phases.size(); block -= phases[k++].blocks)
    trials += std::clamp(block, 0, phases[k].blocks) * outlines[k].learning_trials;
  return trials;
}

std::optional<Array> Point::record(const History& history, std::uint32_t /*run*/,
                                   const std::string& name, int block) const {
  const auto named = history.records.find(name);
  const bool spoiled = history.failed_block >= 0 && block >= history.failed_block;
  if (named == history.records.end() || spoiled || block >= history.position.finished_tests())
    return std::nullopt;
  const auto found = named->second.find(block);
  return found == named->second.end() ? std::nullopt : std::optional(found->second);
}

Key numerics_version_key(int version) {
  return integer_key("numerics.version", version, {1, 1e9},
                     "version of the numerics; filled in when the study is stored");
}

std::vector<Key> protocol_keys(int fewest_test_trials) {
  return {
      integer_key("seed", 1, non_negative, "seeds every random number"),
      integer_key("protocol.learning_trials", 512, {1, 1e9}, "trials in a learning block"),
      integer_key("protocol.test_trials", 128, {static_cast<double>(fewest_test_trials), 1e9},
                  "trials in a test, with weights frozen"),
  };
}

}  // namespace spikevote
