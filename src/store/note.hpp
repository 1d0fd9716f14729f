#pragma once

// A note is a small file that holds one value, under a format version and a checksum.

#include <optional>

#include "store/archive.hpp"
#include "support/atomic_file.hpp"
#include "support/files.hpp"

namespace spikevote {

inline std::string note_header(std::string_view bytes) {
  return "Spikevote note, format 0001 " + digest(bytes) + "\n";
}

template <class T>
void write_note(const std::filesystem::path& path, const T& value) {
  Packer packer;
  packer(value);
  write_file(path, note_header(packer.bytes) + packer.bytes);
}

/// Null if it is absent, damaged or of another format.
template <class T>
std::optional<T> read_note(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  const std::string file = read_file(path, SIZE_MAX);
  const std::string_view bytes = std::string_view(file).substr(file.find('\n') + 1);
  if (!file.starts_with(note_header(bytes))) return std::nullopt;
  T value;
  Unpacker{bytes}(value);
  return value;
}

}  // namespace spikevote
