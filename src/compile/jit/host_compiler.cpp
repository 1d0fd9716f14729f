#include "compile/jit/host_compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <iterator>
#include <sstream>

#include "compile/jit/cache.hpp"
#include "compile/jit/runtime.hpp"
#include "numerics/elementary.hpp"
#include "numerics/flush_subnormals.hpp"
#include "support/atomic_file.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace spikevote::compile {
namespace {

/// Each result shows one liberty that a compiler might take: fusing, regrouping, a reciprocal,
/// assuming that nothing is NaN, and wider registers. The last tries the vector code.
constexpr const char* probe_source = R"(
extern "C" [[gnu::visibility("default")]] void spikevote_launch(const float* x, float* y) {
  using namespace spikevote::numerics;
  y[0] = x[0] * x[0] - x[1];
  y[1] = (x[0] + x[2]) - x[2];
  y[2] = x[3] / 3.0F;
  y[3] = x[4] != x[4] ? 1.0F : 0.0F;
  y[4] = x[2] * x[2] / x[2];
  y[5] = exp(spread(x[3]))[1];
})";

bool gives_known_bits(const HostLibrary& probe) {
  const std::array<float, 5> inputs{1 + 0x1p-12F, 1 + 0x1p-11F, 0x1p100F, 5, std::nanf("")};
  const std::array<float, 6> known{0, 0, 0x1.aaaaaap0F, 1, HUGE_VALF, numerics::exp(5.0F)};
  std::array<float, 6> found{};
  const numerics::FlushSubnormals flushing;
  probe.call(inputs.data(), found.data());
  return found == known;
}

/// These come after any that $CXX has, and so overrule them.
std::vector<std::string> flags_for(const HostCompiler& compiler) {
  std::vector<std::string> flags{"-std=c++17",
                                 "-O2",
                                 "-w",
                                 "-pipe",
                                 "-shared",
                                 "-fPIC",
                                 "-fvisibility=hidden",
                                 "-fno-exceptions",
                                 "-fno-stack-protector",
                                 "-fno-strict-aliasing",
                                 "-fno-tree-vectorize",
                                 "-fno-fast-math",
                                 "-fno-unsafe-math-optimizations",
                                 "-fno-finite-math-only"};
  // Intel's compiler has fast arithmetic by default, and calls a library of its own.
  if (compiler.version.find("Intel") != std::string::npos) {
    flags.insert(flags.end(), {"-fp-model=precise", "-static-intel"});
  } else {
    flags.emplace_back("-nostdlib");
  }
  flags.insert(flags.end(), {"-ffp-contract=off", "-fno-math-errno"});
  return flags;
}

std::string build_library(const std::string& source, std::vector<std::string> words) {
  const DraftFolder folder(std::filesystem::temp_directory_path());
  write_file(folder.path() / "model.cpp", source);
  words.insert(words.end(), {(folder.path() / "model.cpp").string(), "-o",
                             (folder.path() / "model.so").string()});
  const auto result = run_process(words);
  if (!result || !result->succeeded) {
    throw std::runtime_error(
        fmt::format("{} could not compile the model. --backend reference needs no compiler.\n{}",
                    words.front(), result ? result->output.substr(0, 4000) : ""));
  }
  return read_file(folder.path() / "model.so", SIZE_MAX);
}

/// Empty if the compiler passes the probe.
std::string fault_of(const HostCompiler& compiler) {
  const InstructionSet set = instruction_sets().front();
  try {
    const auto probe =
        compiler.compile(runtime_source({.width = set.width}, {}) + probe_source, set);
    return gives_known_bits(*probe) ? "" : "its arithmetic gives other bits";
  } catch (const std::system_error&) {
    throw;  // A full disk is no fault of the compiler.
  } catch (const std::runtime_error& error) {
    const std::string_view text = error.what();
    const std::string_view cause =
        text.substr(text.find("error") == std::string::npos ? 0 : text.find("error"));
    return fmt::format("it can't compile a model's code ({})", cause.substr(0, cause.find('\n')));
  }
}

HostCompiler find_host_compiler() {
  const char* given = std::getenv("CXX");
  std::vector<std::string> passed_over;
  for (const char* command : {given, "c++", "g++", "clang++"}) {
    std::istringstream text(command != nullptr ? command : "");
    std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
    if (words.empty()) continue;
    words.emplace_back("--version");
    const auto [runs, version] = run_process(words).value_or(ProcessResult());
    words.pop_back();
    if (!runs && command == given) {
      throw InputError(
          fmt::format("the environment variable CXX is \"{}\", which doesn't run as a compiler. "
                      "Correct it, or unset it",
                      given));
    }
    if (!runs) continue;
    HostCompiler compiler{words, version, passed_over};
    const std::string fault = fault_of(compiler);
    if (fault.empty()) return compiler;
    passed_over.push_back(fmt::format("the compiler {} is not used, since {}", command, fault));
  }
  return {.passed_over = passed_over};
}

}  // namespace

std::vector<InstructionSet> instruction_sets() {
  std::vector<InstructionSet> sets;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw"))
    sets.push_back({"AVX-512",
                    16,
                    {"-march=x86-64", "-mavx512dq", "-mavx512vl", "-mavx512bw", "-mfma", "-mbmi",
                     "-mpopcnt"}});
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    sets.push_back({"AVX2", 8, {"-march=x86-64", "-mavx2", "-mfma", "-mpopcnt"}});
  sets.push_back({"SSE2", 4, {"-march=x86-64"}});
#else
  sets.push_back({"NEON", 4, {"-march=armv8-a"}});
#endif
  return sets;
}

const HostCompiler& host_compiler() {
  static const HostCompiler found = find_host_compiler();
  return found;
}

std::shared_ptr<const HostLibrary> HostCompiler::compile(const std::string& source,
                                                         const InstructionSet& set) const {
  std::vector<std::string> words = command;
  for (const auto& more : {flags_for(*this), set.flags})
    words.insert(words.end(), more.begin(), more.end());
  std::shared_ptr<const HostLibrary> library;
  load_cached(
      fmt::format("{}\n{}\n{}", fmt::join(words, " "), version, source),
      [&] { return build_library(source, words); },
      [&](const std::string& binary) {
        library = std::make_shared<HostLibrary>(binary, entry_name);
      });
  return library;
}

}  // namespace spikevote::compile
