#pragma once

// Choosing the best of many points flatters it. A fresh seed doesn't share that luck, provided that
// the networks which the point starts from are trained on it too.

#include "run/run.hpp"

namespace spikevote {

/// One point of a study, alone and on a fresh seed. The study's folder may be empty.
class FreshPoint {
 public:
  /// Throws InputError if a study that it starts from is gone, or can't be computed again.
  FreshPoint(const Study& study, const std::filesystem::path& folder, std::size_t point);

  /// The lowest above the study's own that none of its points uses, nor those of its sources.
  [[nodiscard]] std::int64_t seed() const { return seed_; }

  /// Its final score in each run. The sources' results go into `scratch`, where others can find
  /// them.
  [[nodiscard]] std::vector<double> scores(int runs, const HardwareOptions& hardware,
                                           const std::filesystem::path& scratch,
                                           const Observer& observer) const;

  /// A shell command that runs it into a folder within the study's.
  [[nodiscard]] std::string command() const;

 private:
  /// The point itself, or one that it starts from.
  struct Link {
    Study study;
    std::filesystem::path folder;
    std::size_t point;
    std::vector<std::string> overrides;
  };
  [[nodiscard]] std::vector<std::string> overrides_of(std::size_t link,
                                                      const std::filesystem::path& source) const;

  std::vector<Link> chain_;  ///< The first source comes first, and the point itself last.
  std::int64_t seed_ = 0;
};

/// FreshPoint::command(), or a shell comment that says why there is none.
std::string confirmation_command(const Results& results, const std::filesystem::path& folder,
                                 std::size_t point);

}  // namespace spikevote
