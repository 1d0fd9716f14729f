#include "results/fresh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "study/read.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

/// The overrides that leave only this point. Without a folder they are for restated().
std::vector<std::string> only_point(const Study& study, const fs::path& folder, std::size_t point) {
  std::vector<std::string> overrides;
  const auto positions = study.indices(point);
  if (study.search) overrides.emplace_back("search=false");
  for (const Assignment& change : study.candidate_changes(point))
    overrides.push_back(change.key + "=" + to_text(change.value));
  for (std::size_t a = 0; a < study.as_written().axes.size(); ++a) {
    const Axis& axis = study.axes[a];
    const Key* key = axis.named ? nullptr : study.keys().find(split_phase(axis.name).second);
    std::string label = to_text(axis.conditions[positions[a]].label);
    if (key != nullptr && key->is_path && !label.empty()) {
      const auto [file, dataset] = split_dataset(label);
      label = (folder.empty() ? usual_input_path(file)
                              : (folder / Folder(folder).input_paths(study).at(file)).string()) +
              dataset;
    }
    overrides.push_back(axis.name + "=" + (bare(label) == label ? label : toml_string(label)));
  }
  return overrides;
}

[[noreturn]] void refuse_source(const fs::path& source, const std::string& why) {
  throw InputError(
      fmt::format("a fresh seed needs the training in {} to be run again, which \"start.results\" "
                  "names, but {}",
                  source.string(), why));
}

Study study_to_repeat(const fs::path& source) {
  if (!Folder(source).has_study()) refuse_source(source, "that folder is gone");
  Study study = Folder(source).study();
  if (study.has_earlier_numerics())
    refuse_source(source, "it was computed under an earlier numerics version");
  if (!study.objection.empty()) refuse_source(source, "it can no longer run: " + study.objection);
  return study;
}

}  // namespace

FreshPoint::FreshPoint(const Study& study, const fs::path& folder, std::size_t point)
    : chain_{{study, folder, point, only_point(study, folder, point)}} {
  std::set<std::int64_t> used = study.seeds();
  // A search has spent two fresh seeds on its best.
  if (study.search) {
    const std::int64_t first = study.unused_seed_after(study.parameters.integer("seed"));
    used.insert({first, study.unused_seed_after(first)});
  }
  while (!chain_.front().study.settings.is_default("start.digest")) {
    Link& later = chain_.front();
    const fs::path source = later.study.settings.text("start.results");
    if (source.empty()) {
      // Alone, a point no longer has the axes by which it found the weights that it was given.
      auto names = Start(later.study, {}, later.folder).names(later.point);
      std::ranges::transform(names, names.begin(), toml_string);
      if (!names.empty()) later.overrides.push_back("start.point=" + to_text(names));
      break;
    }
    Study earlier = study_to_repeat(source);
    const Start start(later.study, {}, later.folder);
    const std::vector<std::string> identities = point_identities(earlier);
    const std::size_t match =
        std::ranges::find(identities, start.source_of(later.point, 0).point) - identities.begin();
    if (match == identities.size()) refuse_source(source, "it now holds another study");
    std::vector<std::string> overrides = only_point(earlier, source, match);
    if (start.blocks() != earlier.settings.blocks())
      overrides.push_back(fmt::format("protocol.blocks={}", start.blocks()));
    overrides.insert(overrides.end(),
                     {"store.state_limit_mb=1e9", fmt::format("runs={}", study.settings.runs())});
    used.merge(earlier.seeds());
    chain_.insert(chain_.begin(), {std::move(earlier), source, match, std::move(overrides)});
  }
  for (seed_ = study.parameters.integer("seed"); used.contains(seed_);)
    seed_ = seed_ == INT64_MAX ? 0 : seed_ + 1;
}

std::vector<std::string> FreshPoint::overrides_of(std::size_t link, const fs::path& source) const {
  std::vector<std::string> overrides = chain_[link].overrides;
  if (link > 0)
    overrides.insert(overrides.end(),
                     {"start.results=" + source.string(), "start.digest=", "start.point=[]"});
  overrides.push_back(fmt::format("seed={}", seed_));
  return overrides;
}

std::vector<double> FreshPoint::scores(int runs, const HardwareOptions& hardware,
                                       const fs::path& scratch, const Observer& observer) const {
  fs::path source;
  for (std::size_t k = 0;; ++k) {
    const Link& link = chain_[k];
    std::vector<std::string> overrides = overrides_of(k, source);
    overrides.insert(overrides.end(), {fmt::format("runs={}", runs), "plot.path=[]"});
    for (const Key& key : link.study.settings.table().keys()) {
      if (key.name.starts_with("record.") || key.is_table)
        overrides.push_back(key.name + "=" + to_text(key.fallback));
    }
    const bool is_last = k + 1 == chain_.size();
    source = is_last ? "" : scratch / fmt::format("{}-{}", k, link.point);
    const Results fresh = run(link.folder.empty() ? restated(link.study, overrides)
                                                  : Folder(link.folder).study(overrides),
                              {.hardware = hardware, .folder = source}, observer);
    if (is_last) return fresh.scores(0);
  }
}

std::string FreshPoint::command() const {
  const fs::path own =
      chain_.back().folder / "confirm" / fmt::format("point-{}", chain_.back().point);
  std::string line;
  fs::path out;
  for (std::size_t k = 0; k < chain_.size(); ++k) {
    std::vector<std::string> words{"spikevote", "run", (chain_[k].folder / "study.toml").string()};
    for (const std::string& setting : overrides_of(k, out))
      words.insert(words.end(), {"--set", setting});
    out = k + 1 == chain_.size() ? own.string() : fmt::format("{}-source-{}", own.string(), k + 1);
    words.insert(words.end(), {"--out", out.string()});
    line += (k == 0 ? "" : " && ") + shell_line(words);
  }
  return line;
}

std::string confirmation_command(const Results& results, const fs::path& folder,
                                 std::size_t point) {
  try {
    return FreshPoint(results.study(), folder, point).command();
  } catch (const InputError& error) {
    const std::string why = error.what();
    return "# There is no such command: " + why.substr(0, why.find('\n'));
  }
}

}  // namespace spikevote
