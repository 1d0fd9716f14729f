#include "support/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <locale>
#include <numeric>
#include <utility>
#include <vector>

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

std::size_t edits_between(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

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

std::string label_from(const std::string& name, const std::string& comment) {
  std::string words = name;
  std::ranges::replace_if(words, [](char letter) { return letter == '.' || letter == '_'; }, ' ');
  const std::string own = name.substr(name.rfind('.') + 1);
  std::string phrase =
      comment.substr(0, std::min({comment.find(';'), comment.find(':'), comment.find(". ")}));
  if (phrase.empty() || phrase == own || phrase.size() > 56) return words;
  for (const char* goes_on : {"of ", "for ", "in ", "per ", "to ", "from ", "after ", "between ",
                              "over ", "at ", "on ", "by ", "before ", "when "}) {
    if (phrase.starts_with(goes_on)) return words.substr(name.size() - own.size()) + " " + phrase;
  }
  return phrase.starts_with("the ") ? phrase.substr(4) : phrase;
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = std::toupper(text[0], std::locale::classic());
  return text;
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace spikevote
