#include "language/syntax/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace spikevote::language {
namespace {

std::vector<Unit> all_units() {
  constexpr Dimensions length{{0, 0, 0, 1}};
  constexpr Dimensions area{{0, 0, 0, 2}};
  constexpr Dimensions concentration{{0, 0, 0, 0, 1}};
  std::vector<Unit> all{
      {"um", 0, length},        {"mm", 3, length},         {"cm", 4, length},
      {"um2", 0, area},         {"cm2", 8, area},          {"M", 3, concentration},
      {"mM", 0, concentration}, {"uM", -3, concentration}, {"nM", -6, concentration}};
  const std::vector<Unit> plain{{"s", 3, of_time},        {"Hz", -3, {{-1, 0, 0}}},
                                {"V", 3, {{0, 1, 0}}},    {"A", 9, {{0, 0, 1}}},
                                {"S", 6, {{0, -1, 1}}},   {"F", 9, {{1, -1, 1}}},
                                {"Ohm", -6, {{0, 1, -1}}}};
  for (const Unit& unit : plain) {
    for (int decade = -12; const char* prefix : {"p", "n", "u", "m", "", "k", "M", "G"})
      all.push_back(
          {prefix + unit.name, unit.decade + std::exchange(decade, decade + 3), unit.dimensions});
  }
  return all;
}

const std::vector<Unit>& units() {
  static const std::vector<Unit> all = all_units();
  return all;
}

/// Powers of ten are exact in double and their inverses aren't, so this divides if need be.
double times_ten_to(double number, int decade) {
  double factor = 1;
  for (int k = 0; k < std::abs(decade); ++k) factor *= 10;
  return decade < 0 ? number / factor : number * factor;
}

}  // namespace

Dimensions Dimensions::operator*(const Dimensions& other) const {
  Dimensions product;
  std::ranges::transform(powers, other.powers, product.powers.begin(), std::plus());
  return product;
}

Dimensions Dimensions::to(double exponent) const {
  Dimensions result = *this;
  for (double& power : result.powers) power *= exponent;
  return result;
}

bool Dimensions::operator==(const Dimensions& other) const {
  return std::ranges::equal(powers, other.powers,
                            [](double a, double b) { return std::abs(a - b) < 1e-5; });
}

std::string Dimensions::unit() const {
  for (const Unit& known : units()) {
    if (known.decade == 0 && known.dimensions == *this) return known.name;
  }
  std::string above;
  std::string below;
  for (const std::size_t k : {1, 2, 4, 0, 3}) {
    const double size = std::abs(powers.at(k));
    if (size < 1e-5) continue;
    const std::string name = std::array{"ms", "mV", "nA", "um", "mM"}.at(k) +
                             (std::abs(size - 1) < 1e-5 ? "" : fmt::format("^{:g}", size));
    powers.at(k) > 0 ? above += (above.empty() ? "" : "*") + name : below += "/" + name;
  }
  return (above.empty() ? "1" : above) + below;
}

double Unit::held(double number) const { return times_ten_to(number, decade); }
double Unit::shown(double held_value) const { return times_ten_to(held_value, -decade); }

const Unit* find_unit(std::string_view name) {
  const auto found = std::ranges::find(units(), name, &Unit::name);
  return found == units().end() ? nullptr : &*found;
}

std::vector<std::string> unit_names() {
  std::vector<std::string> names;
  for (const Unit& unit : units()) names.push_back(unit.name);
  return names;
}

}  // namespace spikevote::language
