#pragma once

#include "store/history.hpp"
#include "study/study.hpp"

namespace spikevote {

/// An array that a study keeps for each network.
struct Record {
  std::string name;
  std::string unit;
  std::string meaning;
  When when;
  std::vector<std::string> dimensions;  ///< Those after `run` and `block`.
};

/// The records that the study asks for.
std::vector<Record> records(const Study& study);

/// A record's dimension, at its largest over the study's points.
std::size_t record_extent(const Study& study, std::string_view dimension);

/// The most bytes that one network's records take.
double record_bytes(const Study& study);

/// The network's array at this block: null if it has none, or had overflowed by then.
std::optional<Array> find_record(const History& history, const std::string& name, int block);

/// Fills a history's records from the logs of one block.
class Recorder {
 public:
  Recorder(const Settings& settings, const TaskOutline& outline, History& history);

  [[nodiscard]] Detail learning_detail() const;
  [[nodiscard]] Detail test_detail() const;
  [[nodiscard]] bool wants_traces() const { return due("record.traces"); }

  /// The sums that a test leg with Detail::moments adds to.
  std::span<double> moments(const Model& model);

  void add_learning(const Job& job);
  void add_test(const Job& job);
  void add_trace(const Job& job);
  void finish_test(const Model& model, Batch& batch, std::size_t network);

 private:
  [[nodiscard]] bool due(std::string_view key) const;
  void append(const std::string& name, std::span<const float> row,
              std::vector<std::size_t> row_shape = {});
  void add_profiles(const Job& job, const float* line);
  void add_confusion(const Job& job, const float* line);
  void finish_gradient(const Model& model, const std::vector<double>& sums);

  const Settings& settings_;
  const TaskOutline& outline_;
  History& history_;
  int block_;
};

/// Drops what was recorded only because its test was the last, when a history gets more blocks.
void drop_final_records(const Study& study, History& history);

}  // namespace spikevote
