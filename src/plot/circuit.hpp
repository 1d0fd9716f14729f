#pragma once

#include "family/family.hpp"

namespace spikevote::plot {

/// The populations in a row, with arcs for synapses: above it those that lead on, and below it
/// those that lead back.
std::string circuit_svg(const Circuit& circuit);

}  // namespace spikevote::plot
