#include "family/track.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote {

std::string name_of(Cadence cadence) {
  return std::array{"final", "by_block", "by_trial", "by_step", "by_test_trial", "spikes"}.at(
      static_cast<int>(cadence));
}

const Recordable& recordable_named(const std::vector<Recordable>& all, const std::string& name) {
  if (const auto found = std::ranges::find(all, name, &Recordable::name); found != all.end())
    return *found;
  std::vector<std::pair<std::size_t, std::string>> nearest;
  for (const Recordable& other : all) {
    const bool lacks_group = other.name.ends_with("." + name);
    nearest.emplace_back(lacks_group ? 0 : edits_between(name, other.name), other.name);
  }
  std::ranges::sort(nearest);
  std::vector<std::string> names;
  for (std::size_t k = 0; k < std::min<std::size_t>(nearest.size(), 16); ++k)
    names.push_back(nearest[k].second);
  throw InputError(
      fmt::format(R"(the model has no variable, constant or measure "{}". The nearest are: {})",
                  name, fmt::join(names, ", ")));
}

std::string Track::stored_name() const {
  std::string stem = name;
  std::ranges::replace(stem, '.', '_');
  return cadence == Cadence::final ? stem : stem + "_" + name_of(cadence);
}

std::vector<std::string> Track::spike_names() const {
  std::vector<std::string> names;
  for (const char* end :
       {"_spike_number", "_spike_time_ms", "_spike_cell", "_first_spike", "_spike_count", "_size"})
    names.push_back(group() + end);
  return names;
}

std::vector<std::int64_t> Track::kept(std::size_t dimension) const {
  std::vector<std::int64_t> all(shape()[dimension]);
  std::iota(all.begin(), all.end(), 0);
  if (!cells.empty()) std::copy_n(cells.begin(), all.size(), all.begin());
  return all;
}

std::vector<std::size_t> Track::shape() const {
  std::vector<std::size_t> sizes;
  for (const auto& [dimension, size, names] : members) {
    const auto end = std::ranges::lower_bound(cells, static_cast<std::int64_t>(size));
    sizes.push_back(cells.empty() ? size : end - cells.begin());
  }
  return sizes;
}

double Track::width() const {
  const auto sizes = shape();
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies());
}

std::vector<std::uint32_t> Track::picks() const {
  if (is_list()) return {};
  if (members.empty()) return {0};
  const auto columns = kind == Kind::dense ? kept(1) : std::vector<std::int64_t>{0};
  std::vector<std::uint32_t> all;
  for (const std::int64_t cell : kept(0)) {
    for (const std::int64_t pre : columns) all.push_back(pre * members[0].size + cell);
  }
  return all;
}

std::vector<float> Track::row_of(std::vector<float> all) const {
  if (is_list()) return all;
  std::vector<float> row;
  for (const std::uint32_t member : picks()) row.push_back(all[member]);
  return row;
}

}  // namespace spikevote
