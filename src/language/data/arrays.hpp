#pragma once

// Numbers from NumPy's and HDF5's files, which are already in memory.

#include <string>
#include <string_view>
#include <vector>

#include "language/data/table.hpp"
#include "support/hdf5.hpp"

namespace spikevote::language {

bool is_npy(std::string_view bytes);
bool is_hdf5(std::string_view bytes);

/// An array of one to three dimensions. These throw InputError.
Table read_npy(const std::string& name, std::string_view bytes);
/// Takes the numbers in some columns of an array of records as names, such as an edge list's ends.
Table as_list(const std::string& name, Table table, const std::set<std::string>& name_columns);

class Hdf5File {
 public:
  Hdf5File(std::string name, std::string_view bytes);

  [[nodiscard]] bool has(const std::string& path) const;
  [[nodiscard]] Table table(const std::string& path) const;
  /// A dataset that has a list of numbers for each of its rows.
  [[nodiscard]] std::vector<std::vector<double>> lists(const std::string& path) const;
  /// The bytes of each of those numbers.
  [[nodiscard]] std::size_t precision_of_lists(const std::string& path) const;

 private:
  [[nodiscard]] hdf5::Handle open(const std::string& path) const;

  hdf5::Session session_;
  std::string name_;
  hdf5::Handle file_;
};

}  // namespace spikevote::language
