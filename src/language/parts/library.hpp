#pragma once

// The parts that come with the program. Their texts are in src/language/library.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace spikevote::language {

/// The text of each library, by the name that `use` takes.
const std::map<std::string, std::string_view, std::less<>>& libraries();

struct LibraryPart {
  std::string library;
  std::string name;
  std::string summary;  ///< The first line of its comment.
  std::string text;
};

std::vector<LibraryPart> library_parts();

/// What `spikevote parts` prints: a list of them all, or the text of one part or library.
std::string describe_parts(const std::string& name);

}  // namespace spikevote::language
