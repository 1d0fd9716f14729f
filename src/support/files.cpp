#include "support/files.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <array>
#include <boost/locale/utf.hpp>
#include <fstream>
#include <regex>

#include "support/error.hpp"

namespace spikevote {
namespace {

InputError unreadable(const std::filesystem::path& path, const std::string& why) {
  return InputError{fmt::format("can't read {}: {}", path.string(), why)};
}

/// Gives `take` the file piece by piece, until it returns false.
template <class Take>
void for_each_piece(const std::filesystem::path& path, Take take) {
  std::ifstream file(path, std::ios::binary);
  for (std::array<char, 65536> piece{}; !file.eof();) {
    file.read(piece.data(), piece.size());
    if (!file && !file.eof()) throw unreadable(path, std::generic_category().message(errno));
    if (!take(std::string_view(piece.data(), file.gcount()))) return;
  }
}

std::string hexadecimal(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  const auto check_size = [&](std::size_t size) {
    if (size > limit)
      throw unreadable(path, fmt::format("it is over the limit of {} bytes", limit));
  };
  std::string bytes;
  if (std::error_code unknown; std::filesystem::is_regular_file(path, unknown)) {
    check_size(std::filesystem::file_size(path));
    bytes.reserve(std::filesystem::file_size(path));
  }
  for_each_piece(path, [&](std::string_view piece) {
    check_size(bytes.append(piece).size());
    return true;
  });
  return bytes;
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  if (!std::filesystem::is_directory(folder)) return {};
  return {std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator()};
}

void check_utf8(const std::string& name, std::string_view text, std::string_view format) {
  namespace utf = boost::locale::utf;
  bool is_sound = true;
  for (const auto* next = text.begin(); is_sound && next != text.end();) {
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    is_sound = code != 0 && utf::is_valid_codepoint(code);
  }
  if (is_sound) return;
  throw InputError(fmt::format(
      "{}: it is not UTF-8 text, but perhaps UTF-16 or Latin-1. Save it as \"{}\"", name, format));
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(bom) ? bom.size() : 0);
}

bool is_signed(const std::filesystem::path& path) {
  bool found = false;
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) return false;
  for_each_piece(path, [&](std::string_view start) {
    found = start.starts_with(signature);
    return false;
  });
  return found;
}

std::string digest(std::string_view bytes) {
  return hexadecimal(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string file_digest(const std::filesystem::path& path) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  for_each_piece(path, [&](std::string_view piece) {
    return XXH3_128bits_update(&state, piece.data(), piece.size()) == XXH_OK;
  });
  return hexadecimal(XXH3_128bits_digest(&state));
}

std::pair<std::string, std::string> split_dataset(const std::string& path) {
  std::smatch found;
  if (!std::regex_search(path, found,
                         std::regex(R"(\.(h5|hdf5|hdf|nc|mat)(:.*)$)", std::regex::icase)))
    return {path, ""};
  return {path.substr(0, found.position(2)), found[2]};
}

}  // namespace spikevote
