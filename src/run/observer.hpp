#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include "store/lock.hpp"

namespace spikevote {

struct Progress {
  double trials_done = 0;
  double trials = 0;    ///< Those that are not already stored.
  double fraction = 0;  ///< Of the work, which allows for networks' sizes.
  double seconds = 0;
  std::string best;  ///< A search's best so far.
};

/// Hears how a run is going. It is only ever called on the thread that started the run.
struct Observer {
  std::function<void(const std::string&)> note = [](const std::string& /*text*/) {};
  std::function<void(const std::string&)> warn = [](const std::string& /*text*/) {};
  /// Called about ten times a second, and at the end. Returning false saves the work and stops.
  std::function<bool(const Progress&)> progress = [](const Progress& /*now*/) { return true; };
  /// Called with true before the first progress, and with false after the last.
  std::function<void(bool)> simulating = [](bool /*begins*/) {};
  Waiting waiting;  ///< For another process that writes in the folder.
};

/// The observer asked to stop. What was done is saved.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("stopped; the same command goes on from here") {}
};

}  // namespace spikevote
