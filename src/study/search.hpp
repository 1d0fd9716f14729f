#pragma once

// A study's [search] table.

#include <optional>

#include "family/key.hpp"

namespace spikevote {

class Point;
struct Study;

/// An entry of [search.over]: a range of numbers, or what a formula can be made of.
struct SearchedKey {
  [[nodiscard]] bool is_formula() const { return !from; }

  /// The number that lies this share of the way through the range.
  [[nodiscard]] Value at(double share) const;
  [[nodiscard]] double share_of(const Value& value) const;

  std::string key;
  std::string origin;
  std::optional<double> from;
  std::optional<double> to;
  std::string scale;        ///< "linear", "log" or "whole". Empty is linear.
  bool is_integer = false;  ///< The key takes only whole numbers.

  std::optional<std::vector<std::string>> operators;
  std::optional<std::vector<double>> constants;
  std::optional<int> size;  ///< The most operators, arguments and constants together.
  std::vector<std::string> arguments;
};

struct Search {
  /// The candidates of one point in a generation.
  [[nodiscard]] std::size_t generation() const;

  std::string method;
  std::int64_t budget = 0;
  std::int64_t population = 0;  ///< 0 for the method's own.
  std::vector<SearchedKey> over;
  std::string origin;
};

/// What is tried at one point of a search.
struct Candidate {
  std::vector<Value> values;         ///< For each searched key.
  std::optional<std::int64_t> seed;  ///< A fresh one, if it runs again.
  std::string refusal;               ///< Why these values can't run. Then all its networks fail.
  std::string identity;
  std::shared_ptr<const Point> point;  ///< It is kept while the candidate runs.
};

/// Fills in the defaults. Throws InputError if the search doesn't suit the study.
void check_search(Study& study);

/// The tables, as a study file has them.
std::string to_toml(const Search& search);

/// All that decides a search's candidates but for its budget, as one line.
std::string identity_of(Search search);

/// A number of either type.
inline double as_real(const Value& value) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

}  // namespace spikevote
