#pragma once

#include "language/syntax/source.hpp"

namespace spikevote::language {

struct Token {
  enum class Kind : std::uint8_t { name, number, string, symbol, line_end, indent, dedent, end };

  Kind kind = Kind::end;
  Offset at = 0;
  /// A string's has no quotes. A line end's is the comment before it.
  std::string_view text;
  double number = 0;
};

/// The tokens point into the source. Throws InputError.
std::vector<Token> scan(const Source& source, const SourceFile& file);

}  // namespace spikevote::language
