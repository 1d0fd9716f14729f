#pragma once

#include <mutex>

#include "run/observer.hpp"
#include "run/start.hpp"
#include "store/folder.hpp"

namespace spikevote {

/// The network's index line, unless it lacks some of its tracks and so must start again.
std::optional<PartEntry> find_network(const Study& study, Store& store, std::size_t point,
                                      const NetworkId& network);

/// The networks of a shard that the store doesn't have whole. Workers take them a batch at a time.
class PendingNetworks {
 public:
  PendingNetworks(const Study& study, Store& store, const Start& start, Shard shard,
                  bool fail_alone = false);

  [[nodiscard]] std::size_t size() const { return networks_.size(); }
  /// The networks that must start again, because they need more blocks and their state wasn't kept.
  [[nodiscard]] std::size_t restarted() const { return restarted_; }

  /// What one point has left.
  struct Share {
    std::size_t point;
    std::size_t networks = 0;
    double work = 0;
  };
  [[nodiscard]] const std::vector<Share>& shares() const { return shares_; }

  struct Taken {
    std::vector<Network> networks;
    std::vector<NetworkId> ids;
    std::vector<std::size_t> points;
  };

  /// As many as suit the engine, which is one of `workers`. Empty when none are left.
  Taken take(const Engine& engine, std::size_t workers);

  void count_done(double trials, double work);
  [[nodiscard]] Progress progress() const;

 private:
  History resume(std::size_t point, const NetworkId& id) const;

  const Study& study_;
  Store& store_;
  const Start& start_;
  bool fail_alone_;
  std::vector<std::string> identities_;
  std::vector<std::size_t> networks_;
  std::vector<Share> shares_;
  std::size_t restarted_ = 0;
  double record_bytes_;
  double trials_ = 0;
  double work_ = 0;

  mutable std::mutex taking_;
  std::size_t taken_ = 0;
  mutable std::mutex counting_;
  double trials_done_ = 0;
  double work_done_ = 0;
};

}  // namespace spikevote
