#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace spikevote {

/// A file that appears whole or not at all: it is written under another name, then renamed.
/// Failures throw std::system_error, naming the file.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

  /// For a library that writes by name.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }
  /// Whether this is the name of a draft, which a killed process may have left.
  static bool is_draft(const std::filesystem::path& path);

 private:
  void check(bool succeeded) const;

  struct Closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::unique_ptr<std::FILE, Closer> file_;
};

/// A hidden folder for files that must appear together. It goes when this object does.
class DraftFolder {
 public:
  explicit DraftFolder(const std::filesystem::path& parent);
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Makes a file's contents, or the names in a folder, outlast a power cut.
void sync_to_disk(const std::filesystem::path& path);

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Sixteen random hexadecimal digits, for a name that no other process will choose.
std::string unique_name();
bool is_unique_name(std::string_view text);

}  // namespace spikevote
