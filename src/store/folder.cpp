#include "store/folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <fstream>

#include "model/error.hpp"
#include "store/atomic_file.hpp"
#include "store/identity.hpp"
#include "study/files.hpp"
#include "study/limits.hpp"
#include "study/read.hpp"
#include "study/write.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

constexpr std::array derived_files{"results.nc", "summary.csv", "runs.csv", "comparisons.csv",
                                   "report.html"};

bool is_signed(const fs::path& path) {
  std::string start(Folder::signature.size(), '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == Folder::signature;
}

/// Empty if the folder doesn't exist.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

/// One name a line. The list lets a later study remove these copies, and nothing else in there.
fs::path list_of_inputs(const Folder& folder) { return folder.parts() / "inputs.txt"; }

}  // namespace

void Folder::check_has_study() const {
  if (!is_signed(study_file()) && !(fs::exists(study_file()) && fs::is_directory(parts()))) {
    throw InputError(fmt::format("{} holds no Spikevote results", path_.string()));
  }
}

Study Folder::study(const std::vector<std::string>& overrides) const {
  check_has_study();
  Study stored = read_study(study_file(), {.overrides = overrides});
  std::getline(std::ifstream(parts() / "name.txt"), stored.name);
  return stored;
}

void Folder::check_free_for(const Study& wanted, bool overwrite) const {
  const auto refuse = [&](const std::string& why, bool replaceable) {
    return InputError(fmt::format("{} {}\nChoose another folder with --out{}.", path_.string(), why,
                                  replaceable ? ", or replace it with --overwrite" : ""));
  };
  if (fs::exists(path_) && !fs::is_directory(path_)) throw refuse("is not a folder.", false);
  if (!fs::exists(study_file())) {
    for (const char* name : derived_files) {
      if (!overwrite && fs::exists(path_ / name))
        throw refuse(fmt::format("already has a {}.", name), true);
    }
    return;
  }
  if (!is_signed(study_file()))
    throw refuse("has a study.toml that Spikevote didn't write.", false);
  if (overwrite) return;

  std::vector<std::string> found;
  try {
    found = differences(study(), wanted);
  } catch (const InputError& error) {
    throw refuse(fmt::format("holds a study that can't be read: {}", error.what()), true);
  }
  if (!found.empty())
    throw refuse(fmt::format("holds a different study:\n  {}", fmt::join(found, "\n  ")), true);
}

void Folder::claim(const Study& wanted, bool overwrite, std::optional<Shard> shard) {
  if (!fs::is_directory(parts())) check_free_for(wanted, overwrite);
  std::error_code failure;
  if (fs::create_directories(parts(), failure); failure) {
    throw std::system_error(failure, "can't write to " + path_.string());
  }
  const bool alone = !shard || overwrite;
  locks_.emplace_back(parts() / "use.lock", alone ? Lock::sole : Lock::shared);
  if (shard)
    locks_.emplace_back(parts() / fmt::format("{}-of-{}.lock", shard->index, shard->count),
                        Lock::sole);

  const Lock outputs = lock_outputs();
  check_free_for(wanted, overwrite);
  if (overwrite) remove_everything();
  for (const fs::path& folder : {path_, parts(), figures()}) {
    for (const fs::path& file : files_in(folder)) {
      if (alone && AtomicFile::is_draft(file)) fs::remove(file);
    }
  }
  if (shard) write_file(parts() / "shards.txt", fmt::format("{}\n", shard->count));

  std::string names;
  for (const auto& [name, contents] : wanted.files) {
    fs::create_directory(path_ / inputs_folder);
    write_file(path_ / inputs_folder / name, contents);
    names += name + "\n";
  }
  if (!names.empty()) write_file(list_of_inputs(*this), names);

  const std::string text =
      fmt::format("{} Every value is resolved: running this gives the same results.\n{}", signature,
                  to_toml(wanted));
  if (fs::exists(study_file()) && read_file(study_file(), SIZE_MAX - 1) == text) return;
  remove_derived_files();
  write_file(parts() / "name.txt", wanted.name);
  write_file(study_file(), text);
}

void Folder::join() {
  check_has_study();
  fs::create_directory(parts());
  locks_.emplace_back(parts() / "use.lock", Lock::shared);
}

Lock Folder::lock_outputs() const { return {parts() / "outputs.lock", Lock::sole_waiting}; }

std::size_t Folder::shard_count() const {
  std::size_t count = 0;
  std::ifstream(parts() / "shards.txt") >> count;
  return std::clamp<std::size_t>(count, 1, limits::networks);
}

void Folder::remove_figures() const {
  for (fs::path file : files_in(figures())) {
    if (file.extension() != ".gp" || !is_signed(file)) continue;
    for (const char* extension : {".png", ".pdf", ".gp"})
      fs::remove(file.replace_extension(extension));
  }
}

void Folder::remove_derived_files() const {
  for (const char* name : derived_files) fs::remove(path_ / name);
  remove_figures();
}

void Folder::remove_everything() const {
  fs::remove(study_file());
  remove_derived_files();
  std::ifstream inputs(list_of_inputs(*this));
  for (std::string name; std::getline(inputs, name);) {
    std::error_code not_a_file;
    fs::remove(path_ / inputs_folder / fs::path(name).filename(), not_a_file);
  }
  fs::remove(list_of_inputs(*this));
  fs::remove(parts() / "shards.txt");
  for (const fs::path& file : files_in(parts())) {
    if (file.extension() == ".part") fs::remove(file);
  }
}

}  // namespace spikevote
