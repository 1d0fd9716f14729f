#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "family/survey.hpp"

namespace spikevote {

struct Variable {
  enum class Type : std::uint8_t { float32, float64, int64 };

  [[nodiscard]] std::size_t item_bytes() const { return type == Type::float32 ? 4 : 8; }

  std::string name;
  std::string unit;
  std::string meaning;
  Type type = Type::float32;
  std::vector<std::size_t> dimensions;  ///< Indices into Schema::dimensions.
  bool has_gaps = false;                ///< Whether it may be skipped through.
  bool is_compressed = false;
};

/// The shape of a labelled dataset, as netCDF and xarray know it.
struct Schema {
  [[nodiscard]] std::vector<std::size_t> shape(const Variable& variable) const {
    std::vector<std::size_t> sizes;
    sizes.reserve(variable.dimensions.size());
    for (const std::size_t index : variable.dimensions) sizes.push_back(dimensions[index].size());
    return sizes;
  }

  std::vector<std::pair<std::string, std::variant<std::string, std::int64_t>>> attributes;
  std::vector<Dimension> dimensions;
  std::vector<Variable> variables;
};

/// Takes each variable's values in row-major order, a piece at a time.
class DatasetSink {
 public:
  DatasetSink() = default;
  DatasetSink(const DatasetSink&) = delete;
  DatasetSink& operator=(const DatasetSink&) = delete;
  virtual ~DatasetSink() = default;

  virtual void begin(const Schema& schema) = 0;
  virtual void append(std::size_t variable, std::span<const std::byte> values) = 0;
  /// Leaves so many values of a variable with gaps as NaN.
  virtual void skip(std::size_t variable, std::size_t count) = 0;
  virtual void end() = 0;
};

}  // namespace spikevote
