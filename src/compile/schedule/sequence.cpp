#include "compile/schedule/sequence.hpp"

#include <algorithm>

namespace spikevote::compile {
namespace {

bool are_alike(const Loop& a, const Loop& b) {
  const bool can_grow =
      a.kind == Loop::Kind::shared || a.kind == Loop::Kind::cells || a.kind == Loop::Kind::synapses;
  return can_grow && std::tie(a.kind, a.group, a.events, a.by_column) ==
                         std::tie(b.kind, b.group, b.events, b.by_column);
}

bool is_all_shared(const Loop& loop) {
  return loop.kind == Loop::Kind::shared ||
         (loop.kind == Loop::Kind::control && std::ranges::all_of(loop.body, is_all_shared) &&
          std::ranges::all_of(loop.otherwise, is_all_shared));
}

}  // namespace

Sequence::Entry Sequence::entry_for(Loop loop) const {
  Entry entry{std::move(loop)};
  const std::span<const Loop> one(&entry.loop, 1);
  entry.accesses = accesses_of(plan_, one);
  entry.is_fence = !plan_.options.fuse;
  for_each_loop(one, [&](const Loop& inner) {
    entry.is_fence |=
        inner.kind == Loop::Kind::control && inner.first().kind != Statement::Kind::branch;
  });
  return entry;
}

bool Sequence::depends(const Entry& later, const Entry& earlier) {
  return later.is_fence || earlier.is_fence ||
         later.accesses.clash_with(earlier.accesses) != Scope::nobody;
}

Sequence::Bound Sequence::bound_of(const Entry& entry, int leaving_out) const {
  Bound bound;
  for (int k = static_cast<int>(entries_.size()) - 1; k >= 0; --k) {
    const Entry& earlier = entries_[k];
    const bool is_fenced = earlier.is_fence || entry.is_fence;
    const Scope clash = is_fenced ? Scope::team : earlier.accesses.clash_with(entry.accesses);
    if (k == leaving_out || clash == Scope::nobody) continue;
    bound = {std::max(bound.entry, k),
             std::max(bound.phase, earlier.phase + (clash > Scope::thread ? 1 : 0))};
    if (is_fenced) break;
  }
  return bound;
}

/// No member may see another's work too early or too late.
bool Sequence::can_merge(const Entry& earlier, const Entry& later) const {
  if (!plan_.options.fuse || !are_alike(earlier.loop, later.loop)) return false;
  // The sums of one loop have one target for each synapse.
  if (earlier.loop.kind == Loop::Kind::synapses &&
      earlier.loop.first().count != later.loop.first().count)
    return false;
  Accesses others = later.accesses;
  if (later.loop.kind == Loop::Kind::synapses) {
    std::erase_if(others, [&](const auto& item) {
      const auto [index, kind] = item.first;
      return kind != Resource::Kind::variable ||
             plan_.program.variables[index].group == later.loop.group;
    });
  }
  return earlier.accesses.clash_with(others) <= Scope::thread;
}

void Sequence::merge(Entry& earlier, Entry later) {
  std::ranges::move(later.loop.lines, std::back_inserter(earlier.loop.lines));
  earlier.loop.replays |= later.loop.replays;
  earlier.accesses.add(later.accesses);
  earlier.is_early |= later.is_early;
  earlier.is_late |= later.is_late;
}

void Sequence::add_early(Loop loop) {
  Entry entry = entry_for(std::move(loop));
  entry.is_early = true;
  const Bound bound = bound_of(entry);
  for (int k = std::max(bound.entry, 0); k < std::ssize(entries_); ++k) {
    Entry& other = entries_[k];
    // Any other loop may yet have to move down.
    const bool stays = other.is_early || k == bound.entry;
    if (stays && other.phase <= bound.phase && can_merge(other, entry) &&
        bound_of(entry, k).phase <= other.phase)
      return merge(other, std::move(entry));
  }
  entry.phase = bound.phase;
  const auto place = std::ranges::upper_bound(entries_, bound.phase, {}, &Entry::phase);
  entries_.insert(place, std::move(entry));
}

/// Either the entry moves up to that loop, or that loop moves down to the end.
bool Sequence::merge_with_last_like_it(Entry& entry) {
  const auto found = std::ranges::find_if(
      entries_.rbegin(), entries_.rend(),
      [&](const Entry& other) { return other.is_late && are_alike(other.loop, entry.loop); });
  if (found == entries_.rend() || !can_merge(*found, entry)) return false;
  const auto index = static_cast<int>(entries_.rend() - found) - 1;
  if (const Bound bound = bound_of(entry, index);
      bound.entry < index && bound.phase <= found->phase) {
    merge(*found, std::move(entry));
    return true;
  }
  const bool is_needed = std::any_of(entries_.rbegin(), found,
                                     [&](const Entry& later) { return depends(later, *found); });
  if (is_needed) return false;
  Entry both = std::move(*found);
  entries_.erase(entries_.begin() + index);
  merge(both, std::move(entry));
  append(std::move(both));
  return true;
}

/// The terms of a sum go before the shared statements that they don't need, so that several sums
/// share a barrier.
void Sequence::append(Entry entry) {
  const Bound bound = bound_of(entry);
  auto place = static_cast<int>(entries_.size());
  while (entry.loop.kind == Loop::Kind::cells && place - 1 > bound.entry &&
         is_all_shared(entries_[place - 1].loop) && entries_[place - 1].phase >= bound.phase)
    --place;
  entry.phase = std::max(bound.phase, place > 0 ? entries_[place - 1].phase : 0);
  entries_.insert(entries_.begin() + place, std::move(entry));
}

void Sequence::add(Loop loop) {
  Entry entry = entry_for(std::move(loop));
  entry.is_late = true;
  if (!merge_with_last_like_it(entry)) append(std::move(entry));
}

bool Sequence::ends_with_sweep(int group) const {
  return plan_.options.fuse && !entries_.empty() &&
         are_alike(entries_.back().loop, {Loop::Kind::synapses, group});
}

/// Each entry of one kind joins those of the next phase, if it can.
void Sequence::bring_together(const std::function<bool(const Entry&)>& is_one) {
  for (auto entry = entries_.end(); entry != entries_.begin();) {
    if (!is_one(*--entry)) continue;
    const auto next = std::ranges::upper_bound(entries_, entry->phase, {}, &Entry::phase);
    const auto end = std::ranges::upper_bound(entries_, entry->phase + 1, {}, &Entry::phase);
    const bool is_needed =
        std::any_of(entry + 1, end, [&](const Entry& later) { return depends(later, *entry); });
    if (is_needed || std::none_of(next, end, is_one)) continue;
    ++entry->phase;
    std::rotate(entry, entry + 1, end);
  }
}

Loops Sequence::take() {
  // A phase waits for its slowest list or its longest row, however many it has.
  bring_together([&](const Entry& entry) {
    return entry.loop.kind == Loop::Kind::synapses && entry.loop.events != none &&
           plan_.program.groups[entry.loop.group].sparse;
  });
  if (plan_.shape.target.gpu)
    bring_together([](const Entry& entry) { return entry.loop.kind == Loop::Kind::list; });
  Loops loops;
  for (Entry& entry : entries_) loops.push_back(std::move(entry.loop));
  return loops;
}

}  // namespace spikevote::compile
