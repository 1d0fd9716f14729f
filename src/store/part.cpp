#include "store/part.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "store/archive.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace spikevote {

template <class Archive, MaybeConst<PartEntry> T>
void fields(Archive& archive, T& entry) {
  archive(entry.network.point, entry.network.run, entry.position.block, entry.position.step,
          entry.position.done, entry.has_state, entry.offset, entry.size, entry.checksum);
}

namespace {

constexpr std::size_t checksum_bytes = 32;
constexpr std::size_t trailer_bytes = sizeof(std::size_t) + checksum_bytes;

/// Its own checksum tells a later version from a damaged digit.
std::string header(std::uint32_t format) {
  const std::string line = fmt::format("Spikevote part, format {:04} ", format);
  return line + digest(line) + "\n";
}

/// Fewer bytes if the file ends early or is gone.
std::string read_range(const Part& part, std::size_t offset, std::size_t size) {
  if (part.path.empty()) return part.bytes.substr(offset, size);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(part.path.c_str(), "rbe"),
                                                             std::fclose);
  if (file == nullptr && errno == ENOENT) return "";
  if (file != nullptr && fseeko(file.get(), static_cast<off_t>(offset), SEEK_SET) == 0) {
    std::string bytes(size, '\0');
    bytes.resize(std::fread(bytes.data(), 1, size, file.get()));
    if (std::ferror(file.get()) == 0) return bytes;
  }
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "can't read " + part.path.string());
}

}  // namespace

bool Part::has_own_name(const std::filesystem::path& path) {
  return path.extension() == ".part" && is_unique_name(path.stem().string());
}

std::optional<std::vector<PartEntry>> Part::read_index() {
  const std::string found = read_range(*this, 0, header(1).size());
  for (format = 1; found != header(format); ++format) {
    if (format == 1000) return std::nullopt;
  }
  if (format > part_format) {
    throw InputError(fmt::format("{} has format {}, and needs a later version of Spikevote",
                                 path.string(), format));
  }
  std::error_code failure;
  const std::size_t size = std::filesystem::file_size(path, failure);
  if (failure && failure != std::errc::no_such_file_or_directory)
    throw std::system_error(failure, "can't read " + path.string());
  if (failure || size < trailer_bytes) return std::nullopt;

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
  for (Unpacker unpacker(*index); !unpacker.done();) {
    PartEntry& entry = entries.emplace_back();
    unpacker(entry);
    // Format 1 doesn't say. Its studies never shrank, so one that ends here did finish here.
    entry.finished = entry.position == Position::after_test(entry.position.block);
    if (format > 1) unpacker(entry.finished);
  }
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

void PartWriter::add(const NetworkId& network, const History& history, bool finished) {
  const std::string bytes = serialise(history);
  index_.push_back({network, history.position, !history.state.empty(), size_, bytes.size(),
                    digest(bytes), finished});
  write(bytes);
}

Part PartWriter::commit() {
  Packer packer;
  for (const PartEntry& entry : index_) packer(entry, entry.finished);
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
