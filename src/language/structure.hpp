#pragma once

// What decides a network's sizes and wiring.

#include "language/ir/setting.hpp"

namespace spikevote::language {

/// The keys that some expressions depend on, also by way of constants.
std::vector<std::string> keys_behind(const Program& program, std::vector<NodeId> roots);

/// The keys that decide a network's size and connections, and so can't change while it lives.
std::vector<std::string> structural_keys(const Program& program);

/// A hash that is equal for two models if their groups of one name join the same cells: the same
/// populations, and the same `where` on the same values.
std::string wiring_digest(const Program& program, const Setting& setting);

}  // namespace spikevote::language
