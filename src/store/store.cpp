#include "store/store.hpp"

#include <unistd.h>

#include <algorithm>

#include "support/files.hpp"

namespace spikevote {

namespace fs = std::filesystem;

namespace {

bool is_readable_file(const fs::path& path) {
  return access(path.c_str(), R_OK) == 0 && fs::is_regular_file(path);
}

}  // namespace

Store::Store(fs::path folder, Access access, int blocks)
    : folder_(std::move(folder)), access_(access), end_(Position::after_test(blocks)) {
  for (const fs::path& path : files_in(folder_)) {
    const bool own = Part::has_own_name(path);
    // A part that a user has renamed still counts.
    if (!own && (path.extension() != ".part" || !is_readable_file(path))) continue;
    Part part{path, {}};
    if (const auto index = part.read_index()) {
      add(std::move(part), *index, false);
    } else if (own && fs::exists(path)) {
      ++damaged_;
      if (access == Access::write) fs::remove(path);
    }
  }
}

std::optional<PartEntry> Store::find(const NetworkId& network) {
  const std::scoped_lock lock(mutex_);
  const Copy* best = settle(network);
  return best != nullptr ? std::optional(best->entry) : std::nullopt;
}

std::optional<History> Store::read(const NetworkId& network) {
  const std::scoped_lock lock(mutex_);
  const Copy* best = settle(network);
  const auto bytes = best != nullptr ? best->shelf->part.read(best->entry) : std::nullopt;
  return bytes ? std::optional(deserialise(*bytes, best->shelf->part.format)) : std::nullopt;
}

std::unique_ptr<PartWriter> Store::new_part() const {
  return std::make_unique<PartWriter>(folder_);
}

void Store::commit(PartWriter& writer) {
  Part part = writer.commit();
  const std::scoped_lock lock(mutex_);
  add(std::move(part), writer.index(), true);
  for (const PartEntry& entry : writer.index()) settle(entry.network);
}

std::size_t Store::damaged() const {
  const std::scoped_lock lock(mutex_);
  return damaged_;
}

void Store::add(Part part, const std::vector<PartEntry>& index, bool checked) {
  const auto shelf = std::make_shared<Shelf>(Shelf{std::move(part), index.size()});
  for (const PartEntry& entry : index) copies_[entry.network].push_back({entry, shelf, checked});
}

bool Store::serves(const PartEntry& entry) const {
  return entry.position < end_ || (entry.position == end_ && entry.finished);
}

/// Finds the best sound copy, and lets go of those that it outdoes. Every process ranks the copies
/// alike, so no two can each delete the one that the other kept.
const Store::Copy* Store::settle(const NetworkId& network) {
  const auto found = copies_.find(network);
  if (found == copies_.end()) return nullptr;
  std::vector<Copy>& copies = found->second;
  std::erase_if(copies, [&](const Copy& copy) { return !serves(copy.entry); });
  const auto rank = [&](const PartEntry& entry) {
    return std::tuple(entry.position == end_, entry.has_state, entry.position, entry.finished);
  };
  std::ranges::sort(copies, {}, [&](const Copy& copy) {
    const fs::path& path = copy.shelf->part.path;
    return std::tuple(rank(copy.entry), Part::has_own_name(path), path.native());
  });
  std::optional<PartEntry> lost;
  while (!copies.empty() && !copies.back().checked) {
    Copy& best = copies.back();
    best.checked = best.shelf->part.read(best.entry).has_value();
    if (best.checked) break;
    if (!lost && fs::exists(best.shelf->part.path)) lost = best.entry;
    release(best);
    copies.pop_back();
  }
  // A damaged copy that has since been computed again is no loss.
  if (lost && (copies.empty() || copies.back().entry.position < lost->position)) ++damaged_;
  if (copies.empty()) return nullptr;
  std::for_each(copies.begin(), copies.end() - 1, [&](const Copy& copy) {
    if (!copy.entry.finished || copy.entry.position == copies.back().entry.position) release(copy);
  });
  copies.erase(copies.begin(), copies.end() - 1);
  return &copies.front();
}

void Store::release(const Copy& copy) const {
  if (--copy.shelf->in_use > 0 || access_ != Access::write) return;
  if (!Part::has_own_name(copy.shelf->part.path)) return;
  std::error_code another_process_was_first;
  fs::remove(copy.shelf->part.path, another_process_was_first);
}

}  // namespace spikevote
