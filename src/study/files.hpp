#pragma once

#include <filesystem>
#include <string>

namespace spikevote {

/// The whole file. Throws InputError if it can't be read or is longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// A 128-bit hash, as 32 hexadecimal digits.
std::string digest(std::string_view bytes);

}  // namespace spikevote
