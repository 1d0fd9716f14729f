#include "compile/engines/strips.hpp"

namespace spikevote::compile {

std::span<float> Strips::fetch(Machine::Strip wanted, bool will_change) {
  if (!machine_.is_apart() || wanted.size == 0) return {wanted.first, wanted.size};
  const auto row_in = [&](const Copy& copy) {
    return static_cast<std::size_t>(wanted.first - copy.strip.first) / copy.strip.pitch;
  };
  auto found = std::ranges::find_if(copies_, [&](const Copy& copy) {
    return wanted.first >= copy.strip.first && row_in(copy) < copy.strip.count &&
           wanted.first == copy.strip.first + row_in(copy) * copy.strip.pitch;
  });
  if (found == copies_.end()) {
    // No network's part may be in two copies.
    for (const Copy& copy : copies_) {
      const auto gap = static_cast<std::size_t>(copy.strip.first - wanted.first);
      if (copy.strip.first > wanted.first && gap % wanted.pitch == 0)
        wanted.count = std::min(wanted.count, gap / wanted.pitch);
    }
    wanted.count = std::clamp<std::size_t>(250'000 / wanted.size, 1, wanted.count);
    while (copies_.size() > 1 && (floats_ > 16'000'000 || copies_.size() > 200)) drop_oldest();
    found =
        copies_.insert(copies_.begin(), {wanted, std::vector<float>(wanted.size * wanted.count)});
    floats_ += found->values.size();
    machine_.copy_strip(wanted, found->values.data(), true);
  }
  copies_.splice(copies_.begin(), copies_, found);
  found->is_changed |= will_change;
  return std::span(found->values).subspan(row_in(*found) * wanted.size, wanted.size);
}

void Strips::put_back() {
  while (!copies_.empty()) drop_oldest();
}

void Strips::drop_oldest() {
  Copy& oldest = copies_.back();
  if (oldest.is_changed) machine_.copy_strip(oldest.strip, oldest.values.data(), false);
  floats_ -= oldest.values.size();
  copies_.pop_back();
}

}  // namespace spikevote::compile
