#pragma once

// Generated code for the CPU goes through the host's C++ compiler, and is loaded as a shared
// library.

#include <memory>
#include <string>
#include <vector>

#include "compile/jit/host_library.hpp"

namespace spikevote::compile {

struct InstructionSet {
  std::string name;
  int width;
  std::vector<std::string> flags;
};

/// Those that this CPU has, the best first.
std::vector<InstructionSet> instruction_sets();

struct HostCompiler {
  [[nodiscard]] std::shared_ptr<const HostLibrary> compile(const std::string& source,
                                                           const InstructionSet& set) const;

  std::vector<std::string> command;  ///< Empty if there is no compiler that works.
  std::string version;
  std::vector<std::string> passed_over;  ///< Each compiler that was tried before it, and its fault.
};

/// The first of $CXX, c++, g++ and clang++ that gives the right bits for a small probe. Throws
/// InputError if $CXX doesn't run at all.
const HostCompiler& host_compiler();

}  // namespace spikevote::compile
