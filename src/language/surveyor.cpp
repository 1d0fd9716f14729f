#include "language/surveyor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "language/point.hpp"
#include "language/structure.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

/// The keys that only delays read.
std::set<std::string> keys_of_delays(Program program) {
  std::vector<NodeId> delays;
  for (const Group& group : program.groups) delays.push_back(group.delay);
  const std::vector<std::string> behind = keys_behind(program, delays);
  std::set keys(behind.begin(), behind.end());
  if (keys.empty()) return keys;
  std::vector<NodeId> roots{program.graph.parameter(dt_parameter)};
  change_roots(program, [&](NodeId root) { return roots.emplace_back(root); });
  for (const Group& group : program.groups) {
    if (group.table != none) keys.erase(program.tables[group.table].key);
  }
  const auto is_delay = [&](NodeId id) {
    return std::ranges::count(program.groups, id, &Group::delay) > 0;
  };
  for (const NodeId id : program.graph.schedule(roots, is_delay)) {
    if (program.graph[id].op == Op::parameter)
      keys.erase(program.parameters[program.graph[id].id].key);
    if (const int table = program.table_of(program.graph[id]); table != none)
      keys.erase(program.tables[table].key);
  }
  return keys;
}

class ModelSurveyor final : public Surveyor {
 public:
  explicit ModelSurveyor(const ModelFamily& family) : family_(family) {}

  void add(const Point& point) override {
    const Program& program = family_.program(point.phases.front().parameters);
    const auto [keys, is_new] = delay_keys_.try_emplace(&program);
    if (is_new) {
      keys->second = keys_of_delays(program);
      add_measures(program);
      add_remarks(program, point.recording);
    }
    if (!keys->second.empty()) look_for_twin(program, keys->second, as_model(point));
  }

  void finish(Survey& survey) override {
    survey.measures = measures_;
    for (const Measure& measure : measures_) {
      if (survey.featured.size() < 6) survey.featured.push_back(measure.name);
      if (survey.score.empty() || measure.name == "reward") survey.score = measure.name;
    }
    for (const auto& [group, text] : twins_) survey.warnings.push_back(text);
    for (const auto& [place, remark] : remarks_) {
      const std::array lists{&survey.warnings, &survey.unread_variables, &survey.unset_variables,
                             &survey.unset_variables};
      if (!remark.warning.empty())
        lists.at(static_cast<int>(remark.mistake))->push_back(remark.warning);
    }
  }

 private:
  void add_measures(const Program& program) {
    for (const Result& result : program.results) {
      if (result.rate_of != none) continue;
      const Measure own = measure_of(result);
      const auto known = std::ranges::find(measures_, own.name, &Measure::name);
      if (known == measures_.end()) {
        measures_.push_back(own);
      } else if (known->unit != own.unit) {
        throw KeyError({},
                       fmt::format(R"(two parts give the measure "{}" different units)", own.name));
      }
    }
  }

  /// What one choice of parts leaves unused, another may need.
  void add_remarks(const Program& program, const Recording& recording) {
    for (const Remark& remark : program.remarks) {
      Remark& known = remarks_.try_emplace({remark.position, remark.mistake}, remark).first->second;
      const auto is_named = [&](const Track& track) {
        return std::ranges::count(remark.names, track.name) > 0;
      };
      if (remark.warning.empty() || std::ranges::any_of(recording.tracks, is_named))
        known.warning.clear();
    }
  }

  /// Notes an earlier point that differs only in delays which round to the same steps.
  void look_for_twin(const Program& program, const std::set<std::string>& delay_keys,
                     const ModelPoint& point) {
    std::string network;
    for (const Phase& phase : point.phases) {
      for (const Key& key : phase.parameters.table().keys()) {
        if (!delay_keys.contains(key.name)) network += to_text(phase.parameters[key.name]) + "\n";
      }
    }
    const Setting& setting = point.settings.front();
    std::map<const Group*, float> delays_ms;
    for (const Group& group : program.groups) {
      if (group.delay == none) continue;
      network += fmt::format("{}\n", setting.value_of(program.graph, group.delay));
      delays_ms[&group] = setting.value_of(program.graph, group.delay_ms);
    }
    for (const auto& [group, earlier] :
         seen_.try_emplace(digest(network), delays_ms).first->second) {
      if (earlier == delays_ms.at(group)) continue;
      const auto steps = static_cast<int>(setting.value_of(program.graph, group->delay));
      twins_.try_emplace(
          group,
          program.source->cite(
              group->delay_at,
              fmt::format("the delays of {:g} ms and {:g} ms both round to {} of {} ms, so "
                          "those two sweep points have the same network",
                          earlier, delays_ms.at(group), counted(steps, "step"), setting.dt_ms())));
    }
  }

  const ModelFamily& family_;
  std::vector<Measure> measures_;
  std::map<std::pair<Offset, Remark::Mistake>, Remark> remarks_;
  std::map<const Program*, std::set<std::string>> delay_keys_;
  std::map<std::string, std::map<const Group*, float>> seen_;
  std::map<const Group*, std::string> twins_;
};

}  // namespace

std::unique_ptr<Surveyor> make_surveyor(const ModelFamily& family) {
  return std::make_unique<ModelSurveyor>(family);
}

}  // namespace spikevote::language
