#pragma once

#include "family/family.hpp"
#include "language/ir/program.hpp"

namespace spikevote::language {

std::unique_ptr<Surveyor> make_surveyor(const Program& program);

}  // namespace spikevote::language
