#pragma once

// A part is a file of histories: a header with the format's version, the histories, an index of
// them, and a trailer that locates the index. Every piece has a checksum.

#include <optional>

#include "store/atomic_file.hpp"
#include "store/history.hpp"

namespace spikevote {

inline constexpr std::uint32_t part_format = 1;

struct NetworkId {
  std::string point;  ///< A hash of all that decides the point's results. See point_identity().
  std::uint32_t run = 0;

  auto operator<=>(const NetworkId&) const = default;
};

/// A history's line in the index.
struct PartEntry {
  NetworkId network;
  Position position;
  bool has_weights = false;
  std::size_t offset = 0;
  std::size_t size = 0;
  std::string checksum;
};

/// A finished part, on disk or in memory.
struct Part {
  /// Null if the file is damaged or gone. Throws InputError if a later version wrote it.
  [[nodiscard]] std::optional<std::vector<PartEntry>> read_index() const;
  /// Null if the history is damaged or gone.
  [[nodiscard]] std::optional<std::string> read(const PartEntry& entry) const;

  std::filesystem::path path;  ///< Empty if it is in memory.
  std::string bytes;
};

class PartWriter {
 public:
  /// With an empty folder, the part stays in memory.
  explicit PartWriter(const std::filesystem::path& folder);

  void add(const NetworkId& network, const History& history);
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
