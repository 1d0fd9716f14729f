#include "plot/ticks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/portable.hpp"

namespace spikevote::plot {
namespace {

constexpr std::size_t most_ticks = 7;

/// Evenly spaced numbers all get the same decimals.
std::string number_label(double value, double step) {
  const int decade = static_cast<int>(std::floor(std::log10(step) + 1e-9));
  if (value == 0) return "0";
  if (decade < -5 || std::abs(value) >= 1e7) return fmt::format("{:.7g}", value);
  return fmt::format("{:.{}f}", value, std::max(-decade, 0));
}

struct Candidate {
  std::vector<double> places;
  std::vector<std::string> labels;
};

/// From the finest to the coarsest.
std::vector<Candidate> even_candidates(const Ruler& ruler) {
  std::vector<Candidate> all;
  const double finest = std::pow(10, std::floor(std::log10((ruler.high - ruler.low) / 10)));
  for (const double multiple : {1, 2, 5, 10, 20, 50, 100}) {
    const double step = std::max(finest * multiple, ruler.whole ? 1.0 : 0.0);
    Candidate& own = all.emplace_back();
    const double first = std::ceil(ruler.low / step - 1e-9);
    for (int k = 0; (first + k) * step <= ruler.high + 1e-9 * step && k < 100; ++k) {
      own.places.push_back((first + k) * step);
      own.labels.push_back(number_label(own.places.back(), step));
    }
  }
  return all;
}

std::vector<Candidate> logarithmic_candidates(const Ruler& ruler) {
  const std::vector<std::pair<std::vector<double>, int>> patterns{
      {{1, 2, 5}, 1}, {{1, 3}, 1}, {{1}, 1}, {{1}, 2}, {{1}, 3}, {{1}, 5}, {{1}, 10}, {{1}, 20}};
  std::vector<Candidate> all;
  for (const auto& [multiples, decades] : patterns) {
    Candidate own;
    for (int decade = static_cast<int>(std::floor(std::log10(ruler.low) / decades)) * decades;
         decade <= std::log10(ruler.high) + 1e-9; decade += decades) {
      for (const double multiple : multiples) {
        const double place = multiple * std::pow(10, decade);
        if (place < ruler.low * (1 - 1e-9) || place > ruler.high * (1 + 1e-9)) continue;
        own.places.push_back(place);
        own.labels.push_back(fmt::format("{:g}", place));
      }
    }
    if (own.places.size() >= 2) all.push_back(std::move(own));
  }
  std::ranges::move(even_candidates(ruler), std::back_inserter(all));
  return all;
}

bool fits(const Candidate& ticks, const Ruler& ruler, double length, bool side_by_side) {
  const auto along = [&](double value) { return ruler.logarithmic ? std::log(value) : value; };
  const double scale = length / (along(ruler.high) - along(ruler.low));
  for (std::size_t k = 1; k < ticks.places.size(); ++k) {
    const double needed =
        side_by_side ? 0.9 + (ems_of(ticks.labels[k - 1]) + ems_of(ticks.labels[k])) / 2 : 1.5;
    if (scale * (along(ticks.places[k]) - along(ticks.places[k - 1])) < needed) return false;
  }
  return true;
}

Candidate named(const Ruler& ruler, std::size_t stride) {
  Candidate own;
  for (std::size_t k = 0; k < ruler.names.size(); k += stride) {
    own.places.push_back(static_cast<double>(k));
    std::string& label = own.labels.emplace_back(ruler.names[k]);
    if (ems_of(label) <= 14) continue;
    std::size_t end = 20;
    while (static_cast<unsigned char>(label[end]) / 64 == 2) --end;
    label = label.substr(0, end) + "...";
  }
  return own;
}

}  // namespace

double ems_of(std::string_view text) {
  double longest = 0;
  double line = 0;
  for (const char letter : text) {
    const bool narrow = std::string_view(" .,:;'()-ijlftr").find(letter) != std::string_view::npos;
    const double own = narrow ? 0.37 : 0.65;
    if (static_cast<unsigned char>(letter) / 64 != 2) line = letter == '\n' ? 0 : line + own;
    longest = std::max(longest, line);
  }
  return longest;
}

std::string wrapped(std::string text, double ems) {
  std::size_t start = 0;
  for (std::size_t space = text.find(' '); space != std::string::npos;) {
    const std::size_t next = text.find(' ', space + 1);
    if (ems_of(std::string_view(text).substr(start, std::min(next, text.size()) - start)) > ems) {
      text[space] = '\n';
      start = space + 1;
    }
    space = next;
  }
  return text;
}

int lines_of(std::string_view text) {
  return text.empty() ? 0 : 1 + static_cast<int>(std::ranges::count(text, '\n'));
}

Ticks::Ticks(const Ruler& ruler, double length, bool across) : is_across(across) {
  Candidate chosen;
  if (ruler.names.empty()) {
    for (Candidate& own :
         ruler.logarithmic ? logarithmic_candidates(ruler) : even_candidates(ruler)) {
      if (own.places.empty()) continue;
      chosen = std::move(own);
      if (chosen.places.size() <= most_ticks && fits(chosen, ruler, length, across)) break;
    }
    while (!fits(chosen, ruler, length, across)) {
      chosen.places.pop_back();
      chosen.labels.pop_back();
    }
  } else {
    slanted = across && !fits(named(ruler, 1), ruler, length, true);
    const auto room = static_cast<std::size_t>(std::max(length / (slanted ? 2 : 1.2), 1.0));
    chosen = named(ruler, across && !slanted ? 1 : divide_up(ruler.names.size(), room));
  }
  places = std::move(chosen.places);
  labels = std::move(chosen.labels);
}

double Ticks::widest() const {
  double most = 0;
  for (const std::string& label : labels) most = std::max(most, ems_of(label));
  return most;
}

double Ticks::depth() const {
  if (!is_across) return widest();
  return slanted ? 0.6 * widest() + 0.8 : 1.1;
}

std::string Ticks::command(std::string_view axis, bool labelled) const {
  std::vector<std::string> items;
  for (std::size_t k = 0; k < places.size(); ++k) {
    std::string format;  // A tic's label is a printf format.
    for (const char letter : labelled ? labels[k] : "")
      format.append(letter == '%' ? 2 : 1, letter);
    items.push_back(fmt::format("{} {:.9e}", plot::quoted(format), places[k]));
  }
  return fmt::format("set {}tics ({}){}\n", axis, fmt::join(items, ", "),
                     slanted ? " rotate by 35 right" : "");
}

}  // namespace spikevote::plot
