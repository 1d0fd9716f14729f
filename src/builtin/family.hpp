#pragma once

#include "family/family.hpp"

namespace spikevote {

/// The model of Richmond et al. (2011), with its rules and tasks.
std::shared_ptr<const Family> builtin_family();

}  // namespace spikevote
