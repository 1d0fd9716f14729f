#include "family/survey.hpp"

#include <algorithm>
#include <numeric>

namespace spikevote {

Dimension Dimension::counting(const std::string& name, std::size_t size, std::int64_t first) {
  std::vector<std::int64_t> values(size);
  std::iota(values.begin(), values.end(), first);
  std::string meaning = name;
  std::ranges::replace(meaning, '_', ' ');
  return {name, "1", meaning, std::move(values)};
}

When when_of(std::string_view choice) {
  if (choice == "first") return When::first;
  if (choice == "final") return When::last;
  return choice == "blocks" ? When::every : When::none;
}

const Dimension* Survey::find_dimension(std::string_view name) const {
  const auto found = std::ranges::find(dimensions, name, &Dimension::name);
  return found == dimensions.end() ? nullptr : &*found;
}

double Survey::record_bytes(int blocks) const {
  const double tests = blocks + 1;
  double total = tests * static_cast<double>(measures.size() * sizeof(double));
  for (const Record& record : records) {
    double bytes = sizeof(float) * (record.when == When::every ? tests : 1);
    for (const std::string& name : record.dimensions) bytes *= static_cast<double>(extent(name));
    total += bytes;
  }
  return total;
}

}  // namespace spikevote
