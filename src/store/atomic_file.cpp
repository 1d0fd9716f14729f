#include "store/atomic_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <random>

namespace spikevote {
namespace {
constexpr std::string_view draft_extension = ".spikevote-draft";
}  // namespace

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() / fmt::format(".{}{}", unique_name(), draft_extension)),
      file_(std::fopen(draft_.c_str(), "wbe")) {
  check(file_ != nullptr);
}

AtomicFile::~AtomicFile() {
  std::error_code already_renamed;
  std::filesystem::remove(draft_, already_renamed);
}

void AtomicFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void AtomicFile::commit() {
  check(std::fflush(file_.get()) == 0 && fsync(fileno(file_.get())) == 0 &&
        std::fclose(file_.release()) == 0 && std::rename(draft_.c_str(), path_.c_str()) == 0);
}

bool AtomicFile::is_draft(const std::filesystem::path& path) {
  return path.extension() == draft_extension;
}

void AtomicFile::check(bool succeeded) const {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "can't write " + path_.string());
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

std::string unique_name() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

}  // namespace spikevote
