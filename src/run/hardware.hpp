#pragma once

#include "kernels/devices.hpp"
#include "study/study.hpp"

namespace spikevote {

/// Where to run.
struct HardwareOptions {
  std::string backend = "auto";  ///< Or "cuda", "cpu" or "reference".
  std::string math;              ///< "exact" or "fast". Empty leaves it to the study.
  int threads = 0;               ///< 0 for every core.
  std::vector<int> devices;      ///< Empty for every GPU. One listed twice gets twice the workers.
  std::size_t shared_memory_cap = 0;  ///< See EngineOptions.
  int team = 0;                       ///< Likewise.
};

/// Checks the options, and writes the arithmetic that they choose into the study.
void choose_numerics(Study& study, const HardwareOptions& options);

/// The engines that work on a study, each with a thread of its own.
class Hardware {
 public:
  /// Throws InputError if the options ask for something that this machine lacks.
  Hardware(const Study& study, const HardwareOptions& options);
  /// With other GPUs on offer than this machine's.
  Hardware(const Study& study, const HardwareOptions& options, gpu::Devices (*find_devices)());

  /// Throws InputError, with the size needed, if one of the study's networks can't fit.
  void check_fits(const Study& study) const;

  [[nodiscard]] const std::vector<std::unique_ptr<Engine>>& engines() const { return engines_; }
  /// Such as "cuda (NVIDIA H100)".
  [[nodiscard]] const std::string& description() const { return description_; }
  /// Why a slower back end stands in for the one that was wanted.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  /// Adds the engines of each GPU that works. If there are none, it returns why.
  std::string take_gpus(const Study& study, const HardwareOptions& options, gpu::Devices found);

  std::vector<std::unique_ptr<Engine>> engines_;
  std::string description_;
  std::vector<std::string> warnings_;
};

/// What `spikevote devices` prints.
std::string describe_devices();

}  // namespace spikevote
