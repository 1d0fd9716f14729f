#include "compile/jit/runtime.hpp"

#include <fmt/format.h>

#include <sstream>
#include <vector>

#include "embedded_runtime.hpp"

namespace spikevote::compile {

std::string runtime_source(const Target& target, const Team& team) {
  using namespace embedded;  // NOLINT(google-build-using-namespace): they are the files' names
  const bool is_lane = team.is_lane();
  const char* lanes = target.gpu ? gpu_lanes : cpu_lanes;
  std::vector files{scalar,
                    launch,
                    target.gpu ? gpu_basics : cpu_vectors,
                    is_lane ? one_lane : lanes,
                    elementary,
                    philox,
                    poisson,
                    exact,
                    propagator,
                    wiring,
                    indices,
                    formula,
                    members,
                    is_lane && !target.gpu ? simd_seat : seat,
                    sparse};
  if (!is_lane)
    files.insert(files.end(), {target.gpu ? gpu_events : cpu_events, tiles, connect, watch});

  if (target.gpu) files.push_back(gpu_chances);
  if (target.gpu && team.blocks > 1) files.push_back(gpu_mail);
  std::string all = fmt::format(
      "#define SPIKEVOTE_THREADS {}\n#define SPIKEVOTE_BLOCKS {}\n#define SPIKEVOTE_ONE_LANE "
      "{:d}\n",
      team.threads, team.blocks, is_lane);
  for (const char* file : files) {
    std::istringstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("#include") && line != "#pragma once") all += line + '\n';
    }
  }
  return all;
}

}  // namespace spikevote::compile
