#pragma once

#include "run/compute.hpp"

namespace spikevote {

struct Workload {
  std::string name;
  std::vector<std::string> settings;  ///< As `--set` takes them.
  /// On a GPU. The protocol is the default one, with this many learning trials in a block and a
  /// quarter as many in a test.
  int networks;
  int learning_trials;
};

const std::vector<Workload>& standard_workloads();

struct Timing {
  std::string hardware;
  std::size_t networks = 0;
  std::int64_t learning_trials = 0;
  double trials = 0;
  double seconds = 0;
  double steps = 0;  ///< Only for a model.
};

/// Times a workload through the same code as `run`, without the files. A CPU gets a smaller one.
Timing time_workload(const Workload& workload, const std::vector<std::string>& overrides,
                     const HardwareOptions& options);

/// Times one learning block of a model's first point, once it is compiled and its runs are made.
Timing time_model(Study study, const HardwareOptions& options);

}  // namespace spikevote
