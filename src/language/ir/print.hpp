#pragma once

// The typed form as text, for `spikevote check --after`.

#include "language/ir/program.hpp"

namespace spikevote::language {

/// Its own line, without its body. A long expression's parts get lines of their own before that.
std::string to_text(const Program& program, const Statement& statement, const std::string& margin);

std::string to_text(const Program& program, const Statements& statements,
                    const std::string& margin);
std::string to_text(const Program& program);

}  // namespace spikevote::language
