#include "run/pending.hpp"

#include <algorithm>

#include "store/identity.hpp"
#include "store/pages.hpp"
#include "support/portable.hpp"

namespace spikevote {
namespace {

/// What one batch may hold on the host, in records and in weights on their way to the engine.
double host_bytes_per_batch(std::size_t workers) {
  return std::min(5e8, static_cast<double>(host_memory()) / 8 / static_cast<double>(workers));
}

}  // namespace

std::optional<PartEntry> find_network(const Study& study, Store& store, std::size_t point,
                                      const NetworkId& network) {
  if (!study.survey.has_series()) return store.find(network);
  const auto history = store.read(network);
  return history && has_tracks(store, network, *study.point(point), *history) ? store.find(network)
                                                                              : std::nullopt;
}

PendingNetworks::PendingNetworks(const Study& study, Store& store, const Start& start, Shard shard,
                                 bool fail_alone)
    : study_(study),
      store_(store),
      start_(start),
      fail_alone_(fail_alone),
      identities_(point_identities(study)),
      record_bytes_(study.survey.record_bytes(study.settings.blocks())) {
  std::set<std::string_view> tried;
  std::map<std::string, std::vector<std::size_t>> by_program;
  const auto runs = static_cast<std::uint32_t>(study.settings.runs());
  for (std::size_t point = 0; point < identities_.size(); ++point) {
    // A search can try the same values twice.
    if (study.is_refused(point) ||
        (study.searched && shard.count == 1 && !tried.insert(identities_[point]).second))
      continue;
    std::shared_ptr<const Point> plan;
    for (std::uint32_t run = 0; run < runs; ++run) {
      if (!shard.has(point * runs + run)) continue;
      const auto stored = find_network(study, store, point, {identities_[point], run});
      if (stored && stored->position == study.end()) continue;
      const bool resumable = stored && stored->has_state && stored->position < study.end();
      if (stored && !resumable) ++restarted_;
      if (!plan) {
        plan = study.point(point);
        shares_.push_back({point});
      }
      const auto [trials_before, work_before] =
          plan->effort_before(resumable ? stored->position : Position());
      const auto [trials, work] = plan->effort_before(study.end());
      by_program[plan->program_name].push_back(point * runs + run);
      trials_ += trials - trials_before;
      work_ += work - work_before;
      shares_.back().work += work - work_before;
      ++shares_.back().networks;
    }
  }
  for (const auto& [name, own] : by_program)
    networks_.insert(networks_.end(), own.begin(), own.end());
}

History PendingNetworks::resume(std::size_t point, const NetworkId& id) const {
  auto stored = store_.read(id);
  // A twin point, with the same parameters, may have finished this network meanwhile.
  if (!stored || stored->state.empty() || stored->position >= study_.end() ||
      !find_network(study_, store_, point, id)) {
    return start_.history(point, id.run);
  }
  // What was recorded only because its test was the last goes, when a history gets more blocks.
  for (const Record& record : study_.survey.records) {
    if (record.when != When::last) continue;
    std::erase_if(stored->records[record.name],
                  [&](const auto& entry) { return entry.first != study_.settings.blocks(); });
  }
  return std::move(*stored);
}

PendingNetworks::Taken PendingNetworks::take(const Engine& engine, std::size_t workers) {
  const std::scoped_lock lock(taking_);
  if (taken_ == size()) return {};
  const std::size_t runs = study_.settings.runs();
  const std::size_t full = engine.full_batch(*study_.point(networks_[taken_] / runs));
  // Equal batches, so that the last is no straggler, but none so small that the engine idles.
  const std::size_t rounds = divide_up(size(), workers * full);
  const std::size_t most =
      std::max(divide_up(size(), std::max<std::size_t>(rounds, 1) * workers), full / 4);

  Taken batch;
  std::shared_ptr<const Point> plan;
  Footprint footprint;
  std::size_t engine_bytes = 0;
  std::size_t scratch_bytes = 0;
  double host_bytes = 0;
  const double host_room = host_bytes_per_batch(workers);
  for (; taken_ < size() && batch.ids.size() < most; ++taken_) {
    const std::size_t point = networks_[taken_] / runs;
    if (!plan || point != networks_[taken_ - 1] / runs) {
      plan = study_.point(point);
      if (!batch.ids.empty() && plan->program_name != batch.networks[0].point->program_name) break;
      footprint = engine.footprint(*plan);
    }
    const NetworkId id{identities_[point], static_cast<std::uint32_t>(networks_[taken_] % runs)};
    History history = resume(point, id);

    engine_bytes += footprint.network;
    scratch_bytes = std::max(scratch_bytes, footprint.scratch);
    host_bytes += record_bytes_ + plan->recording.held_bytes(*plan, id.run) +
                  (history.state.empty() ? 0 : plan->state_bytes);
    const bool fits = engine_bytes + scratch_bytes <= engine.capacity() && host_bytes <= host_room;
    if (!fits && !batch.ids.empty()) break;
    batch.networks.push_back({plan, id.run, std::move(history), {}, fail_alone_});
    batch.points.push_back(point);
    batch.ids.push_back(id);
  }
  return batch;
}

void PendingNetworks::count_done(double trials, double work) {
  const std::scoped_lock lock(counting_);
  trials_done_ += trials;
  work_done_ += work;
}

Progress PendingNetworks::progress() const {
  const std::scoped_lock lock(counting_);
  return {trials_done_, trials_, work_ > 0 ? std::min(work_done_ / work_, 1.0) : 1};
}

}  // namespace spikevote
