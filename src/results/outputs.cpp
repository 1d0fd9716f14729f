#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "results/analysis.hpp"
#include "results/dataset.hpp"
#include "results/search.hpp"
#include "results/search_tables.hpp"
#include "results/spikes.hpp"
#include "results/tables.hpp"
#include "run/run.hpp"
#include "search/candidates.hpp"
#include "store/netcdf.hpp"
#include "study/write.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

void write_outputs(const Results& results, const Folder& folder, const RunOptions& options,
                   const Observer& observer) {
  const Lock lock = folder.lock_outputs();
  const DraftFolder drafts(folder.path());
  write_dataset(results, *make_netcdf_sink(drafts.path() / "results.nc"));
  write_tables(results, drafts.path());
  if (options.writes_spikes_csv) write_spikes_csv(results, drafts.path());
  if (results.verdict) {
    write_file(drafts.path() / "candidates.csv", candidates_csv(results));
    write_file(drafts.path() / "best.csv", best_csv(results));
    write_file(drafts.path() / "best.toml",
               to_toml(best_study(results), folder.input_paths(results.study())));
  }
  for (const std::string& warning : folder.complete(results.study(), drafts.path()))
    observer.warn(warning);
  if (!options.draws_next) folder.remove_stale_figures();
}

Results run_sweep(Study study, Folder& folder, const RunOptions& options,
                  const Observer& observer) {
  PreparedStudy prepared(std::move(study), options);
  auto store = compute(prepared, folder, std::nullopt, options, observer);
  return {std::move(prepared.study), std::move(store)};
}

std::string describe_missing(const Results& results, const Folder& folder) {
  const std::size_t count = folder.shard_count();
  const auto shards = unfinished_shards(results, count);
  std::string text = count == 1 ? "Run the study again to go on."
                                : fmt::format("Missing or unfinished shards, of {}: {}.", count,
                                              fmt::join(shards, ", "));
  if (results.damaged() > 0) text += " Some stored parts are damaged, and will be computed again.";
  return text;
}

}  // namespace

Results run(Study study, const RunOptions& options, const Observer& observer) {
  Folder folder(options.folder, observer.waiting);
  Results results = study.search ? run_search(study, folder, options, observer)
                                 : run_sweep(std::move(study), folder, options, observer);
  if (results.finished_networks() != results.study().networks()) {
    throw std::runtime_error("some results can't be read back. " +
                             describe_missing(results, folder));
  }
  if (!options.folder.empty()) write_outputs(results, folder, options, observer);
  for (const std::string& caution : cautions(results)) observer.warn(caution);
  return results;
}

Study in_shards(Study study, const HardwareOptions& hardware) {
  if (study.search && study.search->method != "sobol")
    throw InputError(fmt::format(
        R"(each generation of "{}" waits for the one before, so it can't run in shards. Only "sobol" can)",
        study.search->method));
  if (study.search) choose_numerics(study, hardware);
  return search::planned(std::move(study));
}

void run_shard(Study study, Shard shard, const RunOptions& options, const Observer& observer) {
  if (shard.index < 1 || shard.index > shard.count)
    throw InputError("shard I/N needs I from 1 to N");
  if (options.overwrite)
    throw InputError("a shard can't overwrite: it would delete the other shards' work");
  Folder folder(options.folder, observer.waiting);
  compute(PreparedStudy(in_shards(std::move(study), options.hardware), options), folder, shard,
          options, observer);
}

Results open_results(const fs::path& folder, const std::vector<std::string>& overrides) {
  const Folder stored(folder);
  Study study = stored.study(overrides);
  auto store =
      std::make_shared<Store>(stored.parts(), Store::Access::read, study.settings.blocks());
  return stored_results(std::move(study), std::move(store));
}

Results merge(const fs::path& folder, bool draws_next, const Observer& observer) {
  std::optional<Folder> stored(std::in_place, folder, observer.waiting);
  stored->join();
  Results results = open_results(folder);
  if (results.finished_networks() != results.study().networks()) {
    throw std::runtime_error(fmt::format("{} has only {} of {} networks. {}", folder.string(),
                                         results.finished_networks(), results.study().networks(),
                                         describe_missing(results, *stored)));
  }
  if (results.study().search && !results.verdict) {
    // Its best have yet to run again, and that needs the folder to itself.
    stored.reset();
    return run(results.study().as_written(), {.folder = folder, .draws_next = draws_next},
               observer);
  }
  write_outputs(results, *stored, {.draws_next = draws_next}, observer);
  return results;
}

std::vector<std::size_t> unfinished_shards(const Results& results, std::size_t count) {
  return unfinished_shards(results.study(), results.store(), count);
}

std::string describe_status(const fs::path& folder) {
  const Results results = open_results(folder);
  const Study& study = results.study();
  double trials = 0;
  std::size_t begun = 0;
  for (std::size_t point = 0; point < results.points(); ++point) {
    const auto plan = study.point(point);
    for (std::size_t network = point * results.runs(); network < (point + 1) * results.runs();
         ++network) {
      trials += plan->effort_before(results.position(network)).first;
      if (!results.finished(network) && results.position(network) != Position()) ++begun;
    }
  }
  const double all_trials = study.survey.trials * results.runs();
  std::string verdict = "The study is complete.";
  const bool written = Folder(folder).ledger().is_current("results.nc");
  if (results.finished_networks() < study.networks()) {
    verdict = describe_missing(results, Folder(folder));
  } else if (study.search && !results.verdict) {
    verdict = "The best candidates have yet to run again. `spikevote merge` does that.";
  } else if (!written) {
    verdict += " `spikevote merge` writes its results.";
  }
  if (study.search)
    verdict +=
        fmt::format(" The search has reached {} of its {}.", study.axes.back().conditions.size(),
                    counted(study.search->budget, "candidate"));
  if (!written && fs::exists(folder / "results.nc"))
    verdict += " Until then, the outputs in the folder are an earlier study's.";
  return fmt::format(
      "networks: {} of {} finished, {} under way, {} failed\ntrials: {:.0f} of {:.0f} "
      "({:.0f}%)\n{}\n",
      results.finished_networks(), study.networks(), begun, results.failures().size(), trials,
      all_trials, std::floor(100 * trials / all_trials), verdict);
}

}  // namespace spikevote
