#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace spikevote::language {

/// Numbers names in the order in which they come. An edge list looks up tens of millions, and a
/// std::unordered_map would miss the cache three times for each. This keeps them close together.
class NameIndex {
 public:
  [[nodiscard]] std::size_t size() const { return ends_.size() - 1; }

  /// A new name gets the next number.
  std::size_t number_of(std::string_view name) {
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
    Slot& slot = slot_for(hash, name);
    if (slot.number != empty) return slot.number;
    slot = {hash, static_cast<std::uint32_t>(size())};
    ends_.push_back(text_.append(name).size());
    if (2 * size() > slots_.size()) grow();
    return size() - 1;
  }

 private:
  static constexpr std::uint32_t empty = UINT32_MAX;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = empty;
  };

  [[nodiscard]] std::string_view name_at(std::size_t number) const {
    return std::string_view(text_).substr(ends_[number], ends_[number + 1] - ends_[number]);
  }

  Slot& slot_for(std::uint32_t hash, std::string_view name) {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.number == empty || (slot.hash == hash && name_at(slot.number) == name)) return slot;
    }
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    for (const Slot slot : old) {
      if (slot.number != empty) slot_for(slot.hash, name_at(slot.number)) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);  ///< A power of 2.
  std::string text_;
  std::vector<std::size_t> ends_{0};
};

}  // namespace spikevote::language
