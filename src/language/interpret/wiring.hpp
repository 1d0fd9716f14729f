#pragma once

// How the interpreter carries out a `connect`.

#include <vector>

#include "language/interpret/evaluator.hpp"

namespace spikevote::language {

struct Wired {
  enum class Certainty : std::uint8_t { exact, estimate, bound };

  std::vector<Synapse> synapses;  ///< In the order [pre][post].
  double count = 0;               ///< Of the whole group, if those are a sample.
  Certainty certainty = Certainty::exact;
};

/// With `samples`, a large group gets only some of its synapses. Throws InputError if there can't
/// be as many as the rule asks for.
Wired wire(const World& world, const Statement& connect, bool samples);

}  // namespace spikevote::language
