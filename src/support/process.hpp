#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace spikevote {

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program from PATH, with the words as they are. Null if it is not installed.
std::optional<ProcessResult> run_process(std::vector<std::string> words,
                                         const std::filesystem::path& folder = ".");

/// The words as a line for a POSIX shell, in which each stays plain text.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace spikevote
