#pragma once

#include <list>

#include "store/lock.hpp"
#include "study/study.hpp"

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

/// A study's results folder.
class Folder {
 public:
  /// The first line of the text files that Spikevote may replace or delete.
  static constexpr std::string_view signature = "# Written by Spikevote.";

  explicit Folder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path study_file() const { return path_ / "study.toml"; }
  [[nodiscard]] std::filesystem::path parts() const { return path_ / "parts"; }
  [[nodiscard]] std::filesystem::path figures() const { return path_ / "figures"; }

  /// The stored study. Throws InputError if there is none.
  [[nodiscard]] Study study(const std::vector<std::string>& overrides = {}) const;

  /// Throws InputError unless the folder is free, or holds this study or a part of it. With
  /// `overwrite`, another study is no obstacle.
  void check_free_for(const Study& wanted, bool overwrite) const;

  /// Stores the study, and holds the folder until this object dies: alone, or together with the
  /// other shards. Shard 0 stands for a process that only hands the shards out.
  void claim(const Study& wanted, bool overwrite, std::optional<Shard> shard);

  /// Keeps other studies out of the folder, but not this one's shards. Throws InputError if it
  /// holds none.
  void join();

  /// While the lock lives, no other process writes the study, its tables or its figures.
  [[nodiscard]] Lock lock_outputs() const;

  /// The number of shards that the study was last run in, or 1.
  [[nodiscard]] std::size_t shard_count() const;

  void remove_figures() const;

 private:
  void check_has_study() const;
  void remove_derived_files() const;
  void remove_everything() const;

  std::filesystem::path path_;
  std::list<Lock> locks_;
};

}  // namespace spikevote
