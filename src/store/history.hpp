#pragma once

#include "family/history.hpp"

namespace spikevote {

/// In the current format of a part.
std::string serialise(const History& history);
/// Throws std::out_of_range if the bytes end early.
History deserialise(std::string_view bytes, std::uint32_t format);

}  // namespace spikevote
