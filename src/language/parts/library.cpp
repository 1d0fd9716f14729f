#include "language/parts/library.hpp"

#include <fmt/format.h>

#include <regex>

#include "embedded_library.hpp"
#include "language/syntax/source.hpp"
#include "support/error.hpp"

namespace spikevote::language {

const std::map<std::string, std::string_view, std::less<>>& libraries() {
  static const std::map<std::string, std::string_view, std::less<>> all{
      {"cells", embedded::cells},
      {"rules", embedded::rules},
      {"tasks", embedded::tasks},
      {"statistics", embedded::statistics}};
  return all;
}

/// In a library's text, two empty lines come before each part's comment.
std::vector<LibraryPart> library_parts() {
  const std::regex gap("\n\n\n");
  const std::regex header(R"(\ntemplate \w+ (\w+))");
  std::vector<LibraryPart> parts;
  for (const auto& [library, text] : libraries()) {
    for (std::cregex_token_iterator piece(text.begin(), text.end(), gap, -1);
         piece != std::cregex_token_iterator(); ++piece) {
      const std::string own = *piece;
      if (std::smatch name; std::regex_search(own, name, header))
        parts.push_back({library, name[1], own.substr(2, own.find('\n') - 2),
                         own.ends_with('\n') ? own : own + "\n"});
    }
  }
  return parts;
}

std::string describe_parts(const std::string& name) {
  if (libraries().contains(name)) return std::string(libraries().at(name));
  std::string list;
  std::vector<std::string> known;
  for (std::string library; const LibraryPart& part : library_parts()) {
    if (part.name == name) return fmt::format("use {}\n\n{}", part.library, part.text);
    if (part.library != library) list += fmt::format("use {}\n", library = part.library);
    list += fmt::format("  {:<17} {}\n", part.name, part.summary);
    known.insert(known.end(), {part.name, part.library});
  }
  if (name.empty()) return list + "\n`spikevote parts NAME` prints a part or a library.\n";
  throw InputError(
      fmt::format(R"(there is no part or library "{}"{})", name, suggestion(name, known)));
}

}  // namespace spikevote::language
