#pragma once

// A model's keys. Where a group is like one of several parts, it has the keys of them all.

#include "family/key.hpp"
#include "language/ir/program.hpp"
#include "language/parts/model_text.hpp"

namespace spikevote::language {

/// Those of the parts that the program was assembled from, but not the keys that chose them.
std::vector<Key> keys_of(const Program& program);

/// Throws InputError if two parts give one key values of different kinds.
std::vector<Key> keys_of(const ModelText& text);

/// Throws an InputError that points at the declaration of a table.
[[noreturn]] void fail_at_table(const ModelText& text, const std::string& key,
                                const std::string& message);

}  // namespace spikevote::language
