#pragma once

#include "run/hardware.hpp"
#include "run/observer.hpp"
#include "run/start.hpp"
#include "store/folder.hpp"

namespace spikevote {

struct RunOptions {
  HardwareOptions hardware;
  std::filesystem::path folder;  ///< If empty, nothing is written.
  bool overwrite = false;
  InitialWeights initial_weights;
  /// Whether plot::draw() follows. If so, an earlier study's figures stay until it replaces them.
  bool draws_next = false;
  /// An index out of range or a false assertion fails its network, and doesn't stop the run.
  bool networks_fail_alone = false;
  bool writes_spikes_csv = false;
};

/// A study that has passed every check which needs no hardware. Making one writes nothing.
struct PreparedStudy {
  PreparedStudy(Study wanted, const RunOptions& options);

  Study study;
  Start start;
};

/// The hardware and the store that work on a study. Making one claims the folder, if there is one.
class Workshop {
 public:
  Workshop(const PreparedStudy& prepared, Folder& folder, std::optional<Shard> shard,
           const RunOptions& options, const Observer& observer);

  Hardware hardware;
  std::shared_ptr<Store> store = std::make_shared<Store>();
};

/// Claims the folder, if there is one, and computes what its store lacks.
std::shared_ptr<Store> compute(const PreparedStudy& prepared, Folder& folder,
                               std::optional<Shard> shard, const RunOptions& options,
                               const Observer& observer);

/// The shards, out of `count`, of which the store lacks a finished network.
std::vector<std::size_t> unfinished_shards(const Study& study, Store& store, std::size_t count);

}  // namespace spikevote
