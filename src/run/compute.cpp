#include "run/compute.hpp"

#include <fmt/format.h>

#include <set>

#include "run/simulate.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

/// Throws InputError if the results would pass the size limit, or would use one name twice.
void check_outputs(const Study& study) {
  const Survey& survey = study.survey;
  const double bytes = survey.track_bytes + survey.record_bytes(study.settings.blocks()) *
                                                static_cast<double>(study.networks());
  if (bytes > limits::output_bytes) {
    throw InputError(fmt::format("{}: the results would take {}, over the limit of {}. Record less",
                                 study.name, bytes_text(bytes), bytes_text(limits::output_bytes)));
  }
  std::set<std::string> taken{"run",
                              "block",
                              "learning_trials",
                              "non_finite",
                              "weights_mean",
                              "trials_to_criterion",
                              "final_" + survey.score,
                              survey.score + "_area"};
  const auto take = [&](const std::string& name) {
    if (taken.insert(name).second) return;
    throw InputError(
        fmt::format("{}: the results would have two things called \"{}\". Rename one in the model",
                    study.name, name));
  };
  for (const Dimension& dimension : survey.dimensions) take(dimension.name);
  for (const Measure& measure : survey.measures) take(measure.name);
  for (const Record& record : survey.records) take(record.name);
  for (const Track& track : survey.tracks) take(track.stored_name());
  for (const Track& list : survey.spike_lists) std::ranges::for_each(list.spike_names(), take);
  if (!survey.spike_lists.empty())
    std::ranges::for_each(std::array{"step_trial_ms", "step_trial_number"}, take);
  if (survey.find_dimension("step") != nullptr) take("time_ms");

  taken.insert({"runs", "measure", "difference", "low", "high", "failed_runs"});
  for (const Measure& measure : survey.measures)
    taken.insert({measure.name + "_mean", measure.name + "_sd", measure.name + "_count"});
  for (const Axis& axis : study.axes) {
    if (!taken.contains(axis.dimension())) continue;
    throw InputError(fmt::format("{}: \"{}\" can't name an axis, because the results use that name",
                                 axis.origin, axis.name));
  }
}

Study with_numerics(Study study, const HardwareOptions& options) {
  if (study.has_earlier_numerics()) throw earlier_numerics(study, study.folder);
  if (!study.objection.empty()) throw LocatedError(study.objection);
  choose_numerics(study, options);
  check_outputs(study);
  return study;
}

}  // namespace

PreparedStudy::PreparedStudy(Study wanted, const RunOptions& options)
    : study(with_numerics(std::move(wanted), options.hardware)),
      start(study, options.initial_weights,
            // An overwrite starts afresh, unless the study itself names its start.
            options.overwrite && study.settings.is_default("start.digest") ? "" : options.folder) {
  start.check_complete();
  if (options.folder.empty()) return;
  std::error_code one_is_absent;
  if (fs::equivalent(options.folder, study.settings.text("start.results"), one_is_absent)) {
    throw InputError("a study can't be written over the results that it starts from");
  }
  Folder(options.folder).check_free_for(study, options.overwrite);
}

Workshop::Workshop(const PreparedStudy& prepared, Folder& folder, std::optional<Shard> shard,
                   const RunOptions& options, const Observer& observer)
    : hardware(prepared.study, options.hardware) {
  const Study& study = prepared.study;
  hardware.check_fits(study);
  if (!options.folder.empty()) {
    for (const std::string& warning : folder.claim(study, options.overwrite, shard))
      observer.warn(warning);
    prepared.start.keep_in(folder);
    store = std::make_shared<Store>(folder.parts(), Store::Access::write, study.settings.blocks());
  }
  for (const std::string& warning : hardware.warnings()) observer.warn(warning);
  for (const std::string& warning : study.warnings) observer.warn(warning);
}

std::shared_ptr<Store> compute(const PreparedStudy& prepared, Folder& folder,
                               std::optional<Shard> shard, const RunOptions& options,
                               const Observer& observer) {
  const Study& study = prepared.study;
  const auto [hardware, store] = Workshop(prepared, folder, shard, options, observer);
  PendingNetworks pending(study, *store, prepared.start, shard.value_or(Shard()),
                          options.networks_fail_alone || study.search);
  if (store->damaged() > 0)
    observer.warn("some stored parts were damaged, so their networks are computed again");
  if (pending.restarted() > 0) {
    observer.warn(counted(pending.restarted(), "network") +
                  " must start again: store.state_limit_mb was too low to keep the final states");
  }
  if (pending.size() == 0) {
    observer.note(study.name + ": nothing to compute, every network is already stored");
    return store;
  }
  observer.note(
      fmt::format("{}: {} of {}, {} {} to do on {}", study.name, counted(study.points(), "point"),
                  counted(study.settings.runs(), "run"), count_text(pending.progress().trials),
                  pending.progress().trials == 1 ? "trial" : "trials", hardware.description()));
  for (const auto& engine : hardware.engines()) engine->prepare(*study.point(0));
  const Progress end = simulate(study, pending, *store, hardware, observer);
  observer.note(fmt::format("simulated {} in {} ({} trials a second)",
                            counted(std::llround(end.trials_done), "trial"),
                            duration_text(end.seconds), count_text(end.trials_done / end.seconds)));
  return store;
}

std::vector<std::size_t> unfinished_shards(const Study& study, Store& store, std::size_t count) {
  std::set<std::size_t> shards;
  std::size_t network = 0;
  for (const std::string& identity : point_identities(study)) {
    for (std::uint32_t run = 0; std::cmp_less(run, study.settings.runs()); ++run, ++network) {
      const auto stored =
          find_network(study, store, network / study.settings.runs(), {identity, run});
      if (!study.is_refused(network / study.settings.runs()) &&
          (!stored || stored->position != study.end()))
        shards.insert(Shard::index_of(network, count));
    }
  }
  return {shards.begin(), shards.end()};
}

}  // namespace spikevote
