#pragma once

#include "cli/options.hpp"

namespace spikevote::cli {

const std::vector<Command>& commands();

}  // namespace spikevote::cli
