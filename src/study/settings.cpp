#include "study/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "study/model.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

std::string_view last_part(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

KeyTable study_keys(const Family& family) {
  std::vector<Key> keys{
      integer_key("format", study_format, {1, 1e9}, "version of this file format"),
      integer_key("runs", 16, {1, limits::networks}, "independent networks at each sweep point"),
      integer_key("protocol.blocks", 10, {0, limits::blocks}, "learning blocks"),
      path_key("start.results", "results folder whose final weights the networks start from"),
      text_key("start.digest", "identifies those results; filled in when the study is stored"),
      names_key(
          "start.point",
          "where to start on their axes, each as axis=value; empty to match this study's own"),
      real_key("store.state_limit_mb", 256, "MB", non_negative,
               "final states are kept, for going on later, if together they fit this"),
      real_key("store.checkpoint_s", 20, "s", non_negative, "time between checkpoints"),
      text_key(
          "analysis.score",
          "the measure that ranks points, or NAME_area; empty for the reward, or else the first"),
      flag_key("analysis.less_is_better", false, "whether a lower score is a better one"),
      real_key("analysis.criterion", 0.9, "", any_value,
               "score that counts as learned; only the reward has one by default"),
      text_key("plot.title", "title of the report and figures; empty for the study's name"),
      names_key("plot.measures", "the measures to draw; empty for the main ones"),
      text_key("plot.x", "the axis to draw along x; empty for the longest numeric one"),
      text_key("plot.y", "the axis to draw along y of a heat map; empty for the next longest"),
      text_key("plot.compare_to", "baseline for paired differences: a condition, or axis=value"),
      integer_key("plot.best", 10, {0, 1000}, "rows in the table of best points"),
      real_key("plot.panel_width_cm", 9.5, "cm", {4, 40}, "width of one panel"),
      real_key("plot.panel_height_cm", 7, "cm", {3, 40}, "height of one panel"),
      real_key("plot.width_cm", 0, "cm", {0, 100},
               "width of a whole figure; 0 to follow the panels"),
      real_key("plot.font_pt", 9, "pt", {4, 24}, "size of the lettering"),
      integer_key("plot.dpi", 144, {36, 1200}, "resolution of the PNG files"),
      flag_key("plot.svg", false, "whether to write SVG files too"),
      flag_key("plot.titled", true, "whether figures show the title"),
      choice_key("plot.band", {"auto", "sd", "sem", "95%", "none"}, "what bands and bars show"),
      table_key("plot.labels", "for a measure, axis or variable, as { reward = \"Reward\" }"),
      table_key("plot.limits", "for the same, as { reward = [0, 1] }"),
      table_key("plot.scales", R"(for the same, as { rate = "log" } or "linear")"),
      names_key("plot.path",
                "two recorded variables to draw against each other; empty for an x and y"),
  };
  const auto store = std::ranges::find(keys, "store.state_limit_mb", &Key::name);
  std::vector<Key> own = family.settings_keys();
  std::ranges::move(track_keys(), std::back_inserter(own));
  keys.insert(store, own.begin(), own.end());
  return KeyTable(keys);
}

const Key* StudyKeys::find(std::string_view name) const {
  const Key* key = network.find(name);
  return key != nullptr ? key : whole.find(name);
}

const Key& StudyKeys::of_network(std::string_view name) const {
  const auto [phase, own_name] = split_phase(name);
  if (own_name == "blocks" && phase != 0) throw InputError("a phase's blocks can't be swept");
  const Key& key = known(own_name);
  if (network.find(own_name) == nullptr) {
    throw InputError(fmt::format("\"{}\" belongs to the whole study, so it can't {}", own_name,
                                 phase == 0 ? "be swept" : "change in a phase"));
  }
  return key;
}

const Key& StudyKeys::known(std::string_view name) const {
  if (const Key* key = find(name)) return *key;

  if (name.starts_with("expect.")) throw InputError("write [[expect]], with two brackets");
  const auto builtin = default_family();
  if (builtin->keys()->find(name) != nullptr || study_keys(*builtin).find(name) != nullptr) {
    throw InputError(fmt::format(
        "\"{}\" is a key of the built-in model only. `spikevote params MODEL` lists a model's keys",
        name));
  }

  // A right name under the wrong table, or under none, is as near as a slip of two letters.
  std::pair<std::size_t, std::string_view> nearest{SIZE_MAX, ""};
  const auto consider = [&](std::string_view other) {
    const std::size_t in_full = edits_between(name, other);
    const std::size_t edits =
        std::min(in_full, 2 + edits_between(last_part(name), last_part(other)));
    nearest = std::min(nearest, {1000 * edits + in_full, other});
  };
  for (const KeyTable* table : {&network, &whole}) {
    for (const Key& key : table->keys()) consider(key.name);
  }
  for (const char* other : {"extends", "model", "sweep", "phase", "expect", "search"})
    consider(other);
  if (nearest.second == name) {
    throw InputError(fmt::format("\"{}\" can only stand at the top of a study file{}", name,
                                 name == "model" ? ", and can't be swept" : ""));
  }
  const bool only_case = edits_between(name, nearest.second) == 0;
  throw InputError(fmt::format(R"(unknown key "{}". Did you mean "{}"?{})", name, nearest.second,
                               only_case ? " Keys are in lower case." : ""));
}

std::pair<std::size_t, std::string_view> split_phase(std::string_view key) {
  constexpr std::string_view prefix = "phase.";
  if (!key.starts_with(prefix)) return {0, key};
  std::size_t phase = 0;
  const auto* end = std::to_address(key.end());
  const auto* dot = std::from_chars(std::to_address(key.begin() + prefix.size()), end, phase).ptr;
  if (phase == 0 || dot == end || *dot != '.') {
    throw InputError(fmt::format(
        R"("{}" should read like "phase.2.lesion.fraction"; phases are numbered from 1)", key));
  }
  return {phase, {dot + 1, end}};
}

}  // namespace spikevote
