#include "store/part.hpp"

#include <fmt/format.h>

#include <fstream>

#include "model/error.hpp"
#include "store/archive.hpp"
#include "study/files.hpp"

namespace spikevote {

template <class Archive, MaybeConst<PartEntry> T>
void fields(Archive& archive, T& entry) {
  archive(entry.network.point, entry.network.run, entry.position.block, entry.position.step,
          entry.position.done, entry.has_weights, entry.offset, entry.size, entry.checksum);
}

namespace {

constexpr std::size_t checksum_bytes = 32;
constexpr std::size_t trailer_bytes = sizeof(std::size_t) + checksum_bytes;

/// Its own checksum tells a later version from a damaged digit.
std::string header(std::uint32_t format) {
  const std::string line = fmt::format("Spikevote part, format {:04} ", format);
  return line + digest(line) + "\n";
}

/// Fewer bytes if the file ends early.
std::string read_range(const Part& part, std::size_t offset, std::size_t size) {
  if (part.path.empty()) return part.bytes.substr(offset, size);
  std::ifstream file(part.path, std::ios::binary);
  std::string bytes(size, '\0');
  file.seekg(static_cast<std::streamoff>(offset))
      .read(bytes.data(), static_cast<std::streamsize>(size));
  bytes.resize(file.gcount());
  return bytes;
}

}  // namespace

std::optional<std::vector<PartEntry>> Part::read_index() const {
  const std::string expected = header(part_format);
  const std::string found = read_range(*this, 0, expected.size());
  for (std::uint32_t later = part_format + 1; found != expected && later < 1000; ++later) {
    if (found != header(later)) continue;
    throw InputError(fmt::format("{} has format {}, and needs a later version of Spikevote",
                                 path.string(), later));
  }
  std::error_code gone;
  const std::size_t size = std::filesystem::file_size(path, gone);
  if (found != expected || gone || size < trailer_bytes) return std::nullopt;

  const std::string trailer = read_range(*this, size - trailer_bytes, trailer_bytes);
  if (trailer.size() != trailer_bytes) return std::nullopt;
  std::size_t start = 0;
  Unpacker{trailer}(start);
  if (start > size - trailer_bytes) return std::nullopt;
  const auto index = read({.offset = start,
                           .size = size - trailer_bytes - start,
                           .checksum = trailer.substr(sizeof start)});
  if (!index) return std::nullopt;

  std::vector<PartEntry> entries;
  for (Unpacker unpacker(*index); !unpacker.done();) unpacker(entries.emplace_back());
  return entries;
}

std::optional<std::string> Part::read(const PartEntry& entry) const {
  std::string found = read_range(*this, entry.offset, entry.size);
  if (digest(found) != entry.checksum) return std::nullopt;
  return found;
}

PartWriter::PartWriter(const std::filesystem::path& folder) {
  if (!folder.empty()) {
    part_.path = folder / (unique_name() + ".part");
    file_.emplace(part_.path);
  }
  write(header(part_format));
}

void PartWriter::add(const NetworkId& network, const History& history) {
  const std::string bytes = serialise(history);
  index_.push_back({network, history.position, !history.state.weights_mv.empty(), size_,
                    bytes.size(), digest(bytes)});
  write(bytes);
}

Part PartWriter::commit() {
  Packer packer;
  for (const PartEntry& entry : index_) packer(entry);
  const std::string checksum = digest(packer.bytes);
  packer(size_);
  write(packer.bytes + checksum);
  if (file_) file_->commit();
  return std::move(part_);
}

void PartWriter::write(std::string_view bytes) {
  size_ += bytes.size();
  if (file_) {
    file_->write(bytes);
  } else {
    part_.bytes += bytes;
  }
}

}  // namespace spikevote
