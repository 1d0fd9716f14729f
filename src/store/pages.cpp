#include "store/pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/portable.hpp"

namespace spikevote {
namespace {

NetworkId page_id(const NetworkId& network, const std::string& name, std::size_t page) {
  return {fmt::format("{}{}/{}", network.point, name, page), network.run};
}

std::size_t row_floats(const Array& series) {
  return std::reduce(series.shape.begin() + 1, series.shape.end(), std::size_t{1},
                     std::multiplies());
}

std::size_t pages_of(const Array& series) {
  return divide_up(series.shape[0] * row_floats(series) - series.values.size(), page_floats);
}

Array packed(std::span<const float> values) {
  if (!std::ranges::all_of(values, [](float value) { return value == 0 || value == 1; }))
    return {{values.size()}, {values.begin(), values.end()}};
  std::vector<std::uint32_t> words(divide_up<std::size_t>(values.size(), 32));
  for (std::size_t k = 0; k < values.size(); ++k)
    words[k / 32] |= static_cast<std::uint32_t>(values[k]) << (k % 32);
  Array page{{values.size()}, {}};
  for (const std::uint32_t word : words) page.values.push_back(std::bit_cast<float>(word));
  return page;
}

void append_unpacked(const Array& page, std::vector<float>& to) {
  const bool has_bits = page.values.size() < page.shape[0];
  for (std::size_t k = 0; k < page.shape[0]; ++k) {
    to.push_back(has_bits ? static_cast<float>(
                                std::bit_cast<std::uint32_t>(page.values[k / 32]) >> (k % 32) & 1U)
                          : page.values[k]);
  }
}

}  // namespace

void write_pages(PartWriter& part, const NetworkId& network, const std::string& name, Array& series,
                 bool is_complete) {
  std::span<const float> rest = series.values;
  for (std::size_t page = pages_of(series); rest.size() >= (is_complete ? 1024 : page_floats);) {
    const std::size_t size = std::min(rest.size(), page_floats);
    History holder;
    holder.records[""][0] = packed(rest.first(size));
    part.add(page_id(network, name, page++), holder, false);
    rest = rest.subspan(size);
  }
  series.values = std::vector(rest.begin(), rest.end());
}

bool has_tracks(Store& store, const NetworkId& network, const Point& point,
                const History& history) {
  for (const auto& [name, arrays] : history.records) {
    for (std::size_t page = 0; is_series(name) && page < pages_of(arrays.at(0)); ++page) {
      if (!store.find(page_id(network, name, page))) return false;
    }
  }
  return !point.recording.was_missed(point, history, network.run);
}

void read_series(Store& store, const NetworkId& network, const std::string& name,
                 const Array& series, const std::function<void(std::span<const float>)>& take) {
  std::vector<float> values;
  for (std::size_t page = 0; page < pages_of(series); ++page) {
    auto holder = store.read(page_id(network, name, page));
    if (!holder) throw std::runtime_error("a stored part has changed; run the study again");
    append_unpacked(holder->records[""][0], values);
    const auto whole =
        static_cast<std::ptrdiff_t>(values.size() - values.size() % row_floats(series));
    if (whole > 0) take(std::span(values).first(whole));
    values.erase(values.begin(), values.begin() + whole);
  }
  values.insert(values.end(), series.values.begin(), series.values.end());
  if (!values.empty()) take(values);
}

}  // namespace spikevote
