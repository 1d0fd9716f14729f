#pragma once

// A long series leaves its history a page at a time, so that memory stays bounded and a checkpoint
// needn't write it again. A page is stored as a history of its own, under its network's identity
// with the series' name and the page's number added. It holds one array. If all its values are 0 or
// 1, as spikes are, that has a bit for each.

#include "family/family.hpp"
#include "store/store.hpp"

namespace spikevote {

/// What Network::take_pages does.
void write_pages(PartWriter& part, const NetworkId& network, const std::string& name, Array& series,
                 bool is_complete);

/// Whether all that a history's tracks should hold by now is there, and sound.
bool has_tracks(Store& store, const NetworkId& network, const Point& point, const History& history);

/// Calls take() with one or more whole rows at a time, in order.
void read_series(Store& store, const NetworkId& network, const std::string& name,
                 const Array& series, const std::function<void(std::span<const float>)>& take);

}  // namespace spikevote
