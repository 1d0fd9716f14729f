#pragma once

// The time and memory that a job asks Slurm for.

#include <optional>
#include <string>
#include <vector>

namespace spikevote {

class SlurmRequest {
 public:
  /// From the user's own options for sbatch. It asks the cluster for the partition's limits.
  explicit SlurmRequest(std::vector<std::string> given);

  /// The cores that a job will have.
  [[nodiscard]] int cores() const;

  /// Options for a job with these needs, with room to spare, and as far as the partition allows.
  /// What the user has asked for is left out.
  [[nodiscard]] std::vector<std::string> options_for(double seconds, double bytes) const;

 private:
  /// The value of an option such as "--time" or "-t", or of the variable that stands for it.
  [[nodiscard]] std::optional<std::string> value_of(const std::string& name,
                                                    const std::string& letter,
                                                    const char* variable) const;

  std::vector<std::string> given_;
  double most_minutes_ = 0;  ///< These two are 0 if they are unknown.
  double most_megabytes_ = 0;
};

}  // namespace spikevote
