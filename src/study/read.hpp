#pragma once

#include "study/study.hpp"

namespace spikevote {

struct ReadOptions {
  std::vector<std::string> overrides;  ///< KEY=VALUE, as `--set` takes them.
  /// Scales the study down: at most 3 runs, at most 5 values on a numeric axis, and a hundredth of
  /// a search's budget, but at least 8.
  bool quick = false;
  /// Contents for paths that the study names, in place of files on disk.
  std::map<std::string, std::string> files;
  bool is_stored = false;  ///< See Study::is_stored.
  bool is_driven = false;  ///< Likewise.
};

/// Reads and validates a study, or a model's file as a study of its defaults. Throws InputError,
/// naming the file, line and key.
Study read_study(const std::filesystem::path& path, const ReadOptions& options = {});

/// The same for TOML in memory. Its paths are relative to the working directory.
Study parse_study(std::string_view text, const ReadOptions& options = {});

/// A study with some keys changed. It reads no file again.
Study restated(const Study& study, std::vector<std::string> overrides);

}  // namespace spikevote
