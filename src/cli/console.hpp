#pragma once

#include "results/results.hpp"
#include "run/observer.hpp"

namespace spikevote::cli {

/// Messages and progress go to standard error, and tables to standard output.
class Console {
 public:
  /// If `quiet`, only warnings are shown.
  explicit Console(bool quiet);

  /// While it hears a simulation, Ctrl-C and SIGTERM save the work before they end the program.
  [[nodiscard]] Observer observer();

  void note(const std::string& text);
  void warn(const std::string& text);
  void show_table(const std::vector<std::vector<std::string>>& rows) const;
  void show_points(const Results& results, const std::filesystem::path& folder) const;

 private:
  void show_progress(const Progress& now);
  void clear_progress();

  bool quiet_;
  bool terminal_;
  bool progress_shown_ = false;
  double last_shown_s_ = 0;
};

}  // namespace spikevote::cli
