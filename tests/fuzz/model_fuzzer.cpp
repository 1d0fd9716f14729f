// Any text must give a model or an InputError. tools/fuzz builds and runs this.

#include "language/lower/lower.hpp"
#include "support/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    spikevote::language::read_model("fuzz.model", {reinterpret_cast<const char*>(bytes), size});
  } catch (const spikevote::InputError&) {  // NOLINT(bugprone-empty-catch): the right answer
  }
  return 0;
}
