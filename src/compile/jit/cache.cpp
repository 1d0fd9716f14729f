#include "compile/jit/cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "support/atomic_file.hpp"
#include "support/files.hpp"

namespace spikevote::compile {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const auto variable = [](const char* name) {
    return fs::path(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  if (!variable("SPIKEVOTE_CACHE").empty()) return variable("SPIKEVOTE_CACHE");
  if (!variable("XDG_CACHE_HOME").empty()) return variable("XDG_CACHE_HOME") / "spikevote";
  return variable("HOME").empty() ? "" : variable("HOME") / ".cache" / "spikevote";
}

/// Code is run from here, so no one else may be able to write in it.
bool is_private(const fs::path& folder) {
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

void load_cached(const std::string& recipe, const std::function<std::string()>& build,
                 const std::function<void(const std::string& binary)>& load) {
  const fs::path folder = cache_folder().empty() ? "" : cache_folder() / "code";
  const std::string name = digest(recipe);
  const auto header = [&](std::string_view binary) {
    return "Spikevote code, format 1 " + name + digest(binary) + "\n";
  };
  try {
    if (is_private(folder)) {
      const std::string file = read_file(folder / name, SIZE_MAX);
      const std::string binary = file.substr(file.find('\n') + 1);
      if (file.starts_with(header(binary))) return load(binary);
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is built again
  }
  const std::string binary = build();
  load(binary);
  try {
    if (!folder.empty()) fs::create_directories(folder.parent_path());
    mkdir(folder.c_str(), S_IRWXU);
    if (is_private(folder)) write_file(folder / name, header(binary) + binary);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the next run builds it too
  }
}

}  // namespace spikevote::compile
