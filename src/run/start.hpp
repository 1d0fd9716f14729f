#pragma once

#include "store/store.hpp"
#include "study/study.hpp"

namespace spikevote {

/// Starting weights that a program supplies.
struct InitialWeights {
  std::size_t action_cells = 0;
  std::size_t input_cells = 0;
  /// Matrices of [action cell][input cell]: one for all, one for each run, or one for each network.
  std::vector<float> values_mv;
};

/// Where a study's networks begin: afresh, from given weights, or where another study ended.
class Start {
 public:
  /// Checks that every network has a start, and writes `start.digest` into the study.
  Start(Study& study, InitialWeights weights);

  [[nodiscard]] bool has_weights() const { return source_ || !weights_.values_mv.empty(); }
  [[nodiscard]] History history(std::size_t point, std::uint32_t run) const;

 private:
  [[nodiscard]] std::string check_weights(const Study& study) const;
  std::string open_source(const Study& study);

  std::size_t runs_;
  InitialWeights weights_;
  std::unique_ptr<Store> source_;
  std::vector<std::string> source_points_;  ///< The identity that each point continues.
};

}  // namespace spikevote
