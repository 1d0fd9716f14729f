#pragma once

#include <functional>
#include <string>

namespace spikevote::compile {

/// Calls load() with the binary for `recipe`, which must hold all that decides it: from the user's
/// cache, or else from build(). Only a binary that load() takes without throwing is kept. A cache
/// that is damaged, read-only or someone else's is passed over.
void load_cached(const std::string& recipe, const std::function<std::string()>& build,
                 const std::function<void(const std::string& binary)>& load);

}  // namespace spikevote::compile
