#include "language/syntax/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spikevote::language {
namespace {

const std::vector<Unit>& units() {
  static const std::vector<Unit> all{
      {"ms", 0, of_time},       {"s", 3, of_time},         {"us", -3, of_time},
      {"kHz", 0, {{-1, 0, 0}}}, {"Hz", -3, {{-1, 0, 0}}},  {"mV", 0, {{0, 1, 0}}},
      {"V", 3, {{0, 1, 0}}},    {"nA", 0, {{0, 0, 1}}},    {"pA", -3, {{0, 0, 1}}},
      {"uS", 0, {{0, -1, 1}}},  {"nS", -3, {{0, -1, 1}}},  {"nF", 0, {{1, -1, 1}}},
      {"pF", -3, {{1, -1, 1}}}, {"MOhm", 0, {{0, 1, -1}}},
  };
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
  return {{powers[0] * exponent, powers[1] * exponent, powers[2] * exponent}};
}

bool Dimensions::operator==(const Dimensions& other) const {
  return std::ranges::equal(powers, other.powers,
                            [](double a, double b) { return std::abs(a - b) < 1e-5; });
}

std::string Dimensions::unit() const {
  for (const Unit& known : units()) {
    if (known.dimensions == *this) return known.name;
  }
  std::string above;
  std::string below;
  for (const std::size_t k : {1, 2, 0}) {
    const double size = std::abs(powers.at(k));
    if (size < 1e-5) continue;
    const std::string name = std::array{"ms", "mV", "nA"}.at(k) +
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
