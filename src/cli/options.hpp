#pragma once

#include <array>
#include <cmath>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "run/run.hpp"
#include "study/read.hpp"
#include "study/simulation.hpp"

namespace spikevote::cli {

/// What a command line says. Each command takes only some of it.
struct Options {
  std::filesystem::path operand;
  std::filesystem::path out;
  ReadOptions read;
  SimulationOptions simulation;
  std::array<double, 2> window_ms{std::nan(""), std::nan("")};
  HardwareOptions hardware;
  std::optional<Shard> shard;
  std::size_t shards = 0;
  std::string by;
  std::string after;
  std::optional<std::vector<std::string>> each;
  int runs = 0;
  std::vector<std::string> workloads;
  std::vector<std::string> for_sbatch;
  bool overwrite = false;
  bool dry_run = false;
  bool no_plots = false;
  bool quiet = false;
  bool source = false;
};

struct Command {
  std::string_view name;
  std::string_view operand;  ///< Empty if it takes none, and in brackets if it may.
  std::string_view purpose;
  std::vector<std::string_view> flags;
  void (*run)(const Options&);
};

/// Null if it printed the command's help instead. Throws InputError.
std::optional<Options> parse_options(const Command& command, std::span<const std::string> words);

}  // namespace spikevote::cli
