#pragma once

// What a study can record of the built-in model.

#include <array>

#include "family/family.hpp"

namespace spikevote {

std::vector<Key> record_keys();
std::unique_ptr<Surveyor> make_builtin_surveyor(const Values& settings);

/// The engines hold synapses by input. Results hold them by action cell.
Array by_action_cell(const float* values, std::size_t action_cells, std::size_t input_cells);

inline constexpr std::array profile_names{"eligibility_profile", "weight_change_profile"};

}  // namespace spikevote
