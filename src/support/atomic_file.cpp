#include "support/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <random>

namespace spikevote {
namespace {

constexpr std::string_view draft_extension = ".spikevote-draft";

std::filesystem::path draft_in(const std::filesystem::path& folder) {
  return folder / fmt::format(".{}{}", unique_name(), draft_extension);
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(draft_in(path_.parent_path())),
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
  sync_to_disk(path_.has_parent_path() ? path_.parent_path() : ".");
}

bool AtomicFile::is_draft(const std::filesystem::path& path) {
  const std::string stem = path.stem().string();
  return path.extension() == draft_extension && stem.starts_with('.') &&
         is_unique_name(stem.substr(1));
}

void AtomicFile::check(bool succeeded) const {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "can't write " + path_.string());
}

DraftFolder::DraftFolder(const std::filesystem::path& parent) : path_(draft_in(parent)) {
  std::error_code failure;
  if (std::filesystem::create_directory(path_, failure); failure)
    throw std::system_error(failure, "can't write to " + parent.string());
}

DraftFolder::~DraftFolder() {
  std::error_code left_for_the_next_run;
  std::filesystem::remove_all(path_, left_for_the_next_run);
}

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems can't sync a folder, and say so with EINVAL.
  const int cause = descriptor < 0 || (fsync(descriptor) != 0 && errno != EINVAL) ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (cause != 0)
    throw std::system_error(cause, std::generic_category(), "can't write " + path.string());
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

bool is_unique_name(std::string_view text) {
  return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace spikevote
