#include "run/units.hpp"

#include <fmt/format.h>

#include <cmath>

namespace spikevote {
namespace {

std::string with_prefix(double value, std::string_view unit) {
  std::string_view prefix;
  for (const char* larger : {"k", "M", "G", "T", "P", "E"}) {
    if (value < 999.5) break;
    value /= 1000;
    prefix = larger;
  }
  return fmt::format("{:.3g}{}{}{}", value, prefix.empty() && unit.empty() ? "" : " ", prefix,
                     unit);
}

}  // namespace

std::string bytes_text(double bytes) { return with_prefix(bytes, "B"); }
std::string count_text(double count) { return with_prefix(count, ""); }

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.2g} s", std::fmax(seconds, 0.001));
  const double whole = std::round(seconds);
  if (whole < 120) return fmt::format("{} s", whole);
  const double minutes = std::floor(whole / 60);
  if (minutes < 60) return fmt::format("{} min {} s", minutes, whole - 60 * minutes);
  return fmt::format("{} h {} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace spikevote
