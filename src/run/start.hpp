#pragma once

#include "store/folder.hpp"
#include "store/store.hpp"

namespace spikevote {

/// Starting weights that a program supplies.
struct InitialWeights {
  std::size_t action_cells = 0;
  std::size_t input_cells = 0;
  /// Matrices of [action cell][input cell]: one for all, one for each run, or one for each network.
  std::vector<float> values_mv;
};

/// The networks that a study starts from.
struct Origin {
  std::string digest;  ///< What `start.digest` holds.
  Scope scope;         ///< With no runs, run 0 serves for all.
  std::vector<std::string> axes;
  std::vector<std::vector<std::string>> labels;  ///< For each axis.
  std::vector<std::string> sizes;                ///< For each point.
};

/// Where a study's networks begin: afresh, from given weights, or where another study ended.
class Start {
 public:
  /// Matches each point to its start, and writes `start.digest` into the study. A study that goes
  /// on in `folder` keeps the start that it had there.
  Start(Study& study, const InitialWeights& weights, const std::filesystem::path& folder = {});

  /// Throws InputError unless every network's start can be had.
  void check_complete() const;
  /// Copies the starts into the study's own folder.
  void keep_in(const Folder& folder) const;

  [[nodiscard]] bool has_weights() const { return !origin_.digest.empty(); }
  [[nodiscard]] History history(std::size_t point, std::uint32_t run) const;
  /// The network that this one starts from, and the blocks that it had learned for.
  [[nodiscard]] NetworkId source_of(std::size_t point, std::uint32_t run) const;
  [[nodiscard]] int blocks() const { return origin_.scope.blocks; }
  /// The point's start, as `start.point` takes it.
  [[nodiscard]] std::vector<std::string> names(std::size_t point) const;

 private:
  void take_weights(const Study& study, const InitialWeights& weights);
  void open_source(Study& study, const std::string& begun_with, const Folder& folder);
  bool open_copy(const Folder& folder, const std::string& digest);

  /// Null if no store has that network's weights.
  [[nodiscard]] Store* holder_of(const NetworkId& network) const;

  std::uint32_t runs_;
  std::string context_;  ///< For errors.
  bool begun_ = false;   ///< Whether the folder already holds networks with this start.
  Origin origin_;
  std::vector<std::unique_ptr<Store>> stores_;
  std::vector<std::size_t> matches_;  ///< The origin's point for each of the study's.
};

}  // namespace spikevote
