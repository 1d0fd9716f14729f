#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace spikevote::language {

/// A physical dimension, as the powers of time, voltage, current, length and concentration.
struct Dimensions {
  [[nodiscard]] Dimensions operator*(const Dimensions& other) const;
  [[nodiscard]] Dimensions operator/(const Dimensions& other) const { return *this * other.to(-1); }
  [[nodiscard]] Dimensions to(double exponent) const;
  [[nodiscard]] bool operator==(const Dimensions& other) const;
  [[nodiscard]] bool none() const { return *this == Dimensions(); }
  /// The unit in which such a value is held, such as "mV/ms", or "1".
  [[nodiscard]] std::string unit() const;
  /// The same, but "a plain number" for "1".
  [[nodiscard]] std::string text() const { return none() ? "a plain number" : unit(); }

  std::array<double, 5> powers{};
};

inline constexpr Dimensions of_time{{1, 0, 0}};

struct Unit {
  /// A number of this unit, in ms, mV, nA, um, mM and what follows from them, and back.
  [[nodiscard]] double held(double number) const;
  [[nodiscard]] double shown(double held_value) const;

  std::string name;  ///< Empty for a plain number.
  int decade = 0;
  Dimensions dimensions;
};

const Unit* find_unit(std::string_view name);
std::vector<std::string> unit_names();
inline constexpr const char* units_in_words =
    "s Hz V A S F Ohm, with a prefix from p n u m k M G or none, and um mm cm um2 cm2 M mM uM nM";

}  // namespace spikevote::language
