#include "study/files.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <array>
#include <fstream>

#include "model/error.hpp"

namespace spikevote {

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const auto refuse = [&](const std::string& why) {
    return InputError(fmt::format("can't read {}: {}", path.string(), why));
  };
  const auto too_long = fmt::format("it is over the limit of {} bytes", limit);
  std::error_code not_regular;
  if (std::filesystem::file_size(path, not_regular) > limit && !not_regular) throw refuse(too_long);

  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 65536> piece{}; file && bytes.size() <= limit;) {
    file.read(piece.data(), piece.size());
    bytes.append(piece.data(), file.gcount());
  }
  if (bytes.size() > limit) throw refuse(too_long);
  if (!file.eof()) throw refuse(std::generic_category().message(errno));
  return bytes;
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace spikevote
