#pragma once

#include <list>

#include "store/identity.hpp"
#include "store/ledger.hpp"
#include "store/lock.hpp"
#include "study/write.hpp"
#include "support/error.hpp"

namespace spikevote {

/// One of `count` equal shares of a study's networks, counted from 1.
struct Shard {
  [[nodiscard]] static std::size_t index_of(std::size_t network, std::size_t count) {
    return network % count + 1;
  }
  [[nodiscard]] bool has(std::size_t network) const { return index_of(network, count) == index; }

  std::size_t index = 1;
  std::size_t count = 1;
};

/// In Folder::start(), beside the parts: what they are the ends of.
inline constexpr const char* origin_note = "origin.note";

/// A study's results folder.
class Folder {
 public:
  explicit Folder(std::filesystem::path path, Waiting waiting = {})
      : path_(std::move(path)), waiting_(std::move(waiting)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path study_file() const { return path_ / "study.toml"; }
  [[nodiscard]] std::filesystem::path parts() const { return path_ / "parts"; }
  [[nodiscard]] std::filesystem::path figures() const { return path_ / "figures"; }
  /// The copy of what a study with this `start.digest` started from.
  [[nodiscard]] std::filesystem::path start(const std::string& digest) const;

  [[nodiscard]] bool has_study() const;
  /// Whether this study contains the first one that the folder held. That reads none of its inputs.
  [[nodiscard]] bool has_held(const Study& wanted) const;
  /// The stored study. Throws InputError if there is none.
  [[nodiscard]] Study study(const std::vector<std::string>& overrides = {}) const;

  /// Throws InputError unless the folder is free, or this study contains one that the folder has
  /// held. With `overwrite`, another study is no obstacle.
  void check_free_for(const Study& wanted, bool overwrite) const;

  /// Stores the study, and holds the folder until this object dies: alone, or together with the
  /// other shards. Shard 0 stands for a process that only hands the shards out. The outputs of
  /// the study before stay, and so do its parts until complete(). Returns warnings.
  std::vector<std::string> claim(const Study& wanted, bool overwrite, std::optional<Shard> shard);

  /// Moves the stored study's tables in from `drafts`, and deletes what served only earlier
  /// studies, but for their figures. Returns warnings.
  [[nodiscard]] std::vector<std::string> complete(const Study& study,
                                                  const std::filesystem::path& drafts) const;

  /// Replaces or adds tables, likewise.
  [[nodiscard]] std::vector<std::string> place_tables(const std::filesystem::path& drafts) const;
  void remove_stale_figures() const;

  /// Writes confirmation.csv, and returns its path. An earlier one is kept under another name.
  [[nodiscard]] std::filesystem::path store_confirmation(std::string_view table) const;

  /// Hold lock_outputs() to change it.
  [[nodiscard]] Ledger ledger() const;
  [[nodiscard]] InputPaths input_paths(const Study& study) const;

  /// Keeps other studies out of the folder, but not this one's shards. Throws InputError if it
  /// holds none.
  void join();

  /// While the lock lives, no other process writes the study, its tables or its figures.
  [[nodiscard]] Lock lock_outputs() const;

  /// The number of shards that the study was last run in, or 1.
  [[nodiscard]] std::size_t shard_count() const;

 private:
  [[nodiscard]] std::filesystem::path replaced() const { return parts() / "replaced"; }
  void check_has_study() const;
  void check_no_clash(const Study& wanted) const;
  [[nodiscard]] bool admits(const Scope& wanted, const Scope& stored) const;
  void adopt_documented_outputs(Ledger& ledger) const;
  [[nodiscard]] std::vector<std::string> arrange_parts(const Scope& wanted, bool overwrite) const;
  void set_confirmation_aside() const;
  void store_study(const Study& wanted) const;

  std::filesystem::path path_;
  Waiting waiting_;
  std::list<Lock> locks_;
};

/// The refusal to add to results that were computed under an earlier numerics version.
InputError earlier_numerics(const Study& stored, const std::filesystem::path& folder);

/// Whether a name in the ledger is a figure's or the report's.
bool is_drawing(const std::string& name);

}  // namespace spikevote
