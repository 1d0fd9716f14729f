#pragma once

// A part is a file of histories: a header with the format's version, the histories, an index of
// them, and a trailer that locates the index. Every piece has a checksum.

#include <optional>

#include "store/history.hpp"
#include "support/atomic_file.hpp"

namespace spikevote {

inline constexpr std::uint32_t part_format = 3;

struct NetworkId {
  std::string point;  ///< A hash of all that decides the point's results. See point_identity().
  std::uint32_t run = 0;

  auto operator<=>(const NetworkId&) const = default;
};

/// A history's line in the index.
struct PartEntry {
  NetworkId network;
  Position position;
  bool has_state = false;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::string checksum;
  /// Whether it is the end of a study, with the records that only a last test gets.
  bool finished = false;
};

/// A finished part, on disk or in memory.
struct Part {
  /// These give null if what they read is damaged or gone, and throw std::system_error if it can't
  /// be read just now. The first throws InputError if a later version wrote the file.
  [[nodiscard]] std::optional<std::vector<PartEntry>> read_index();
  [[nodiscard]] std::optional<std::string> read(const PartEntry& entry) const;

  /// Whether the name is one that a PartWriter gives. No other file may be moved or deleted.
  static bool has_own_name(const std::filesystem::path& path);

  std::filesystem::path path;  ///< Empty if it is in memory.
  std::string bytes;
  std::uint32_t format = part_format;
};

class PartWriter {
 public:
  /// With an empty folder, the part stays in memory.
  explicit PartWriter(const std::filesystem::path& folder);

  void add(const NetworkId& network, const History& history, bool finished);
  Part commit();

  [[nodiscard]] const std::vector<PartEntry>& index() const { return index_; }

 private:
  void write(std::string_view bytes);

  Part part_;
  std::optional<AtomicFile> file_;
  std::size_t size_ = 0;
  std::vector<PartEntry> index_;
};

}  // namespace spikevote
