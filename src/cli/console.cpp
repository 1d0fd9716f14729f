#include "cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "plot/report.hpp"
#include "results/fresh.hpp"
#include "results/search_tables.hpp"
#include "support/text.hpp"

namespace spikevote::cli {
namespace {

std::atomic<int> stop_signal = 0;  // NOLINT(*-non-const-global-variables): signals set it

/// While there is work to save, Ctrl-C and SIGTERM only ask to stop. A second Ctrl-C ends the
/// program at once. Batch systems may repeat SIGTERM, so that doesn't.
void catch_stop_signals(bool catching) {
  struct sigaction action{};
  action.sa_handler = catching ? +[](int signal) { stop_signal = signal; } : SIG_DFL;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  if (!catching && stop_signal != 0) throw Interrupted();
}

std::size_t letters(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return byte / 64 != 2; });
}

}  // namespace

Console::Console(bool quiet) : quiet_(quiet), terminal_(isatty(STDERR_FILENO) != 0) {}

Observer Console::observer() {
  return {[this](const std::string& text) { note(text); },
          [this](const std::string& text) { warn(text); },
          [this](const Progress& now) {
            show_progress(now);
            if (stop_signal != 0) clear_progress();
            return stop_signal == 0;
          },
          catch_stop_signals,
          [](const std::string& notice) {
            if (!notice.empty()) fmt::print(stderr, "{}\n", notice);
          }};
}

void Console::note(const std::string& text) {
  clear_progress();
  if (!quiet_) fmt::print(stderr, "{}\n", text);
}

void Console::warn(const std::string& text) {
  clear_progress();
  fmt::print(stderr, "warning: {}\n", text);
}

/// A terminal's line is redrawn. A log gets a line now and then, ever more rarely.
void Console::show_progress(const Progress& now) {
  if (quiet_ || now.fraction <= 0 || now.trials_done >= now.trials) return;
  if (!terminal_ && now.seconds < std::min(2 * last_shown_s_ + 1, last_shown_s_ + 60)) return;
  last_shown_s_ = now.seconds;
  fmt::print(stderr, "{}{:3.0f}%  {} trials a second, {} left{}{}", terminal_ ? "\r" : "",
             100 * now.fraction, count_text(now.trials_done / now.seconds),
             duration_text(now.seconds * (1 - now.fraction) / now.fraction),
             now.best.empty() ? "" : ", " + now.best, terminal_ ? "\033[K" : "\n");
  progress_shown_ = terminal_;
}

void Console::clear_progress() {
  last_shown_s_ = 0;
  if (std::exchange(progress_shown_, false)) fmt::print(stderr, "\r\033[K");
}

void Console::show_table(const std::vector<std::vector<std::string>>& rows) const {
  if (quiet_ || rows.size() < 2 || rows.front().empty()) return;
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], letters(row[k]));
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t k = 0; k < row.size(); ++k)
      line += row[k] + std::string(widths[k] + 2 - letters(row[k]), ' ');
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void Console::show_points(const Results& results, const std::filesystem::path& folder) const {
  if (results.verdict && !quiet_) {
    show_table(best_rows(results));
    for (const std::string& line : search_notes(results)) fmt::print("{}\n", line);
    static_cast<void>(std::fflush(stdout));
  }
  if (results.study().search) return;
  const plot::PointTable table(results);
  if (quiet_ || table.points.empty()) return;
  if (!table.selection.empty()) fmt::print("{}:\n", table.selection);
  show_table(table.rows);
  if (table.ranked) {
    fmt::print("Picking the best flatters it. To confirm it on a fresh seed:\n  {}\n",
               confirmation_command(results, folder, table.points.front()));
  }
  static_cast<void>(std::fflush(stdout));
}

}  // namespace spikevote::cli
