#include "run/backlog.hpp"

#include <algorithm>

#include "store/identity.hpp"

namespace spikevote {
namespace {

/// What one batch may hold on the host, in records and in weights on their way to the engine.
constexpr double host_bytes_per_batch = 5e8;

}  // namespace

Backlog::Backlog(const Study& study, Store& store, const Start& start, Shard shard)
    : study_(study),
      store_(store),
      start_(start),
      identities_(point_identities(study)),
      record_bytes_(record_bytes(study)) {
  const auto runs = static_cast<std::uint32_t>(study.settings.runs());
  for (std::size_t point = 0; point < identities_.size(); ++point) {
    std::optional<PointPlan> plan;
    for (std::uint32_t run = 0; run < runs; ++run) {
      if (!shard.has(point * runs + run)) continue;
      const auto stored = store.find({identities_[point], run});
      if (stored && stored->position == end_of(study)) continue;
      const bool resumable = stored && stored->has_weights && stored->position < end_of(study);
      if (stored && !resumable) ++restarted_;
      if (!plan) plan.emplace(study, point);
      const auto [trials_before, work_before] =
          plan->effort_before(resumable ? stored->position : Position());
      const auto [trials, work] = plan->effort_before(end_of(study));
      networks_.push_back(point * runs + run);
      trials_ += trials - trials_before;
      work_ += work - work_before;
    }
  }
}

History Backlog::resume(std::size_t point, const NetworkId& id) const {
  auto stored = store_.read(id);
  // A twin point, with the same parameters, may have finished this network meanwhile.
  if (!stored || stored->state.weights_mv.empty() || stored->position >= end_of(study_)) {
    return start_.history(point, id.run);
  }
  drop_final_records(study_, *stored);
  return std::move(*stored);
}

std::vector<Course> Backlog::take(const Engine& engine, std::size_t workers) {
  const std::scoped_lock lock(taking_);
  // Equal batches, so that the last is no straggler, but none so small that the engine idles.
  const std::size_t rounds = divide_up(size(), workers * engine.full_batch());
  const std::size_t most = std::max(divide_up(size(), std::max<std::size_t>(rounds, 1) * workers),
                                    engine.full_batch() / 4);
  const std::size_t runs = study_.settings.runs();

  std::vector<Course> batch;
  std::shared_ptr<const PointPlan> plan;
  std::size_t engine_bytes = 0;
  std::size_t scratch_bytes = 0;
  double host_bytes = 0;
  for (; taken_ < size() && batch.size() < most; ++taken_) {
    const std::size_t point = networks_[taken_] / runs;
    if (!plan || point != networks_[taken_ - 1] / runs)
      plan = std::make_shared<PointPlan>(study_, point);
    const NetworkId id{identities_[point], static_cast<std::uint32_t>(networks_[taken_] % runs)};
    Course course(study_, plan, id, resume(point, id));

    const Footprint footprint = engine.footprint(course.model());
    engine_bytes += footprint.network;
    scratch_bytes = std::max(scratch_bytes, footprint.scratch);
    host_bytes += record_bytes_ +
                  static_cast<double>(sizeof(float) * course.history().state.weights_mv.size());
    const bool fits =
        engine_bytes + scratch_bytes <= engine.capacity() && host_bytes <= host_bytes_per_batch;
    if (!fits && !batch.empty()) break;
    batch.push_back(std::move(course));
  }
  return batch;
}

void Backlog::count_done(double trials, double work) {
  const std::scoped_lock lock(counting_);
  trials_done_ += trials;
  work_done_ += work;
}

Progress Backlog::progress() const {
  const std::scoped_lock lock(counting_);
  return {trials_done_, trials_, work_ > 0 ? std::min(work_done_ / work_, 1.0) : 1};
}

}  // namespace spikevote
