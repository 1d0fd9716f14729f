#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spikevote {

/// The whole file. Throws InputError if it can't be read or is longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// Empty if the folder doesn't exist.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// Throws InputError unless the text is UTF-8. `format` is what an editor calls the right one.
void check_utf8(const std::string& name, std::string_view text, std::string_view format);
std::string_view without_bom(std::string_view text);

/// The first line of the studies and scripts that Spikevote writes starts with this.
inline constexpr std::string_view signature = "# Written by Spikevote.";
bool is_signed(const std::filesystem::path& path);

/// A 128-bit hash, as 32 hexadecimal digits.
std::string digest(std::string_view bytes);
/// The same of a file of any size. Throws InputError if it can't be read.
std::string file_digest(const std::filesystem::path& path);

/// Parts "data.h5:/train/x" into the file and ":/train/x". Any other path is all file.
std::pair<std::string, std::string> split_dataset(const std::string& path);

}  // namespace spikevote
