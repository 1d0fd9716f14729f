#include "store/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "support/atomic_file.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ledger_title = "Files that Spikevote wrote, format ";

}  // namespace

Ledger::Ledger(fs::path folder, fs::path file, std::string study)
    : folder_(std::move(folder)), file_(std::move(file)), study_(std::move(study)) {
  if (!fs::exists(file_)) return;
  std::istringstream lines(read_file(file_, SIZE_MAX));
  std::string text;
  if (std::getline(lines, text); text.starts_with(ledger_title) && !text.ends_with(" 1"))
    throw InputError(file_.string() + " needs a later version of Spikevote");
  for (Entry entry; lines >> entry.contents >> entry.study >> std::quoted(text);)
    entries_.emplace(text, entry);
}

const Ledger::Entry* Ledger::find(const std::string& name) const {
  if (!lists(name) || !fs::is_regular_file(fs::symlink_status(folder_ / name))) return nullptr;
  const std::string contents = file_digest(folder_ / name);
  const Entry* latest = nullptr;
  for (auto [entry, end] = entries_.equal_range(name); entry != end; ++entry) {
    if (entry->second.contents == contents) latest = &entry->second;
  }
  return latest;
}

bool Ledger::is_free(const std::string& name) const {
  return !fs::exists(fs::symlink_status(folder_ / name)) || find(name) != nullptr;
}

bool Ledger::is_current(const std::string& name) const {
  return lists(name) && std::prev(entries_.upper_bound(name))->second.study == study_ &&
         fs::exists(folder_ / name);
}

std::string Ledger::free_stem(const std::string& stem,
                              const std::vector<std::string>& extensions) const {
  for (int number = 1;; ++number) {
    std::string next = number == 1 ? stem : fmt::format("{}-{}", stem, number);
    if (std::ranges::all_of(extensions, [&](const auto& end) { return is_free(next + end); }))
      return next;
  }
}

void Ledger::adopt(const std::string& name) {
  if (fs::is_regular_file(folder_ / name))
    entries_.emplace(name, Entry{file_digest(folder_ / name), study_});
}

std::vector<std::string> Ledger::place(const fs::path& drafts) {
  std::vector<std::string> names;
  for (const auto& file : fs::recursive_directory_iterator(drafts)) {
    if (!file.is_regular_file()) continue;
    sync_to_disk(file);
    names.push_back(file.path().lexically_relative(drafts).string());
    entries_.emplace(names.back(), Entry{file_digest(file), study_});
  }
  save();
  for (const std::string& name : names) {
    const fs::path target = folder_ / name;
    fs::create_directories(target.parent_path());
    std::error_code failure;
    if (fs::rename(drafts / name, target, failure); failure == std::errc::cross_device_link) {
      write_file(target, read_file(drafts / name, SIZE_MAX));  // Its folder is a link to elsewhere.
    } else if (failure) {
      throw std::system_error(failure, "can't write " + target.string());
    }
    sync_to_disk(target.parent_path());
    entries_.erase(entries_.lower_bound(name), std::prev(entries_.upper_bound(name)));
  }
  save();
  return names;
}

void Ledger::write(const std::string& name, std::string_view bytes) {
  const DraftFolder drafts(folder_);
  fs::create_directories((drafts.path() / name).parent_path());
  write_file(drafts.path() / name, bytes);
  place(drafts.path());
}

void Ledger::remove_if(const std::function<bool(const std::string& name)>& unwanted) {
  const std::size_t before = entries_.size();
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const std::string name = entry->first;
    entry = entries_.upper_bound(name);
    if (!unwanted(name)) continue;
    if (find(name) != nullptr) fs::remove(folder_ / name);
    entries_.erase(name);
  }
  if (entries_.size() != before) save();
}

void Ledger::save() const {
  std::ostringstream lines;
  lines << ledger_title << "1\n";
  for (const auto& [name, entry] : entries_)
    lines << entry.contents << ' ' << entry.study << ' ' << std::quoted(name) << '\n';
  write_file(file_, lines.str());
}

}  // namespace spikevote
