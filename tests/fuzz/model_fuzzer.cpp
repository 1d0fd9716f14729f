// Any text must give a model or an InputError. tools/fuzz builds and runs this.

#include "language/lower/lower.hpp"
#include "support/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  try {
    using namespace spikevote::language;  // NOLINT(google-build-using-namespace)
    const std::string text(reinterpret_cast<const char*>(bytes), size);
    // A file that it uses is the same text again, so nothing is read from the disk.
    read_model({"fuzz.model", text,
                [&](const UsedFile& file) { return std::string(file.shipped.value_or(text)); }});
  } catch (const spikevote::InputError&) {  // NOLINT(bugprone-empty-catch): the right answer
  }
  return 0;
}
