#pragma once

#include "family/family.hpp"
#include "language/family.hpp"

namespace spikevote::language {

std::unique_ptr<Surveyor> make_surveyor(const ModelFamily& family);

}  // namespace spikevote::language
