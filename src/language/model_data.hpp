#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "family/family.hpp"
#include "language/data/edges.hpp"
#include "language/ir/setting.hpp"

namespace spikevote::language {

/// A model's tables, events and edges, each read once however many points use it. It is
/// thread-safe.
class ModelData {
 public:
  /// What was stored under an earlier numerics version keeps that version's tables.
  ModelData(const Program& program, int numerics) : program_(program), numerics_(numerics) {}

  /// Fills in all that a setting takes from files. Throws InputError if they don't suit the model.
  void supply(Setting& setting, const Values& values, const Files& files) const;

  [[nodiscard]] std::shared_ptr<const Table> table(int index, const Values& values,
                                                   const Files& files) const;

 private:
  using Index = std::shared_ptr<const std::vector<int>>;

  [[nodiscard]] Table read(int index, const std::string& path, const Files& files) const;
  void check_use(const TableKey& key, const Table& table) const;
  [[nodiscard]] int place_of(const Heading& heading, const Table& table) const;
  [[nodiscard]] NameColumn names(const Setting& setting, int heading) const;
  [[nodiscard]] Index edges(const Setting& setting, const Group& group) const;
  template <class Make>
  Index index_named(const std::string& name, Make make) const;

  const Program& program_;
  int numerics_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const Table>>
      tables_;  ///< By file and by how it is read.
  mutable std::map<std::string, Index> indices_;
};

}  // namespace spikevote::language
