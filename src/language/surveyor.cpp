#include "language/surveyor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "language/point.hpp"
#include "language/structure.hpp"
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
  explicit ModelSurveyor(const Program& program)
      : program_(program), delay_keys_(keys_of_delays(program)) {}

  void add(const Point& point) override {
    if (!delay_keys_.empty()) look_for_twin(as_model(point));
  }

  void finish(Survey& survey) override {
    for (const Result& result : program_.results) {
      if (result.rate_of != none) continue;
      survey.measures.push_back(measure_of(result));
      if (survey.featured.size() < 6) survey.featured.push_back(result.name);
      if (survey.score.empty() || result.name == "reward") survey.score = result.name;
    }
    for (const auto& [group, text] : twins_) survey.warnings.push_back(text);
  }

 private:
  /// Notes an earlier point that differs only in delays which round to the same steps.
  void look_for_twin(const ModelPoint& point) {
    std::string network;
    for (const Phase& phase : point.phases) {
      for (const Key& key : phase.parameters.table().keys()) {
        if (!delay_keys_.contains(key.name)) network += to_text(phase.parameters[key.name]) + "\n";
      }
    }
    const Setting& setting = point.settings.front();
    std::map<const Group*, float> delays_ms;
    for (const Group& group : program_.groups) {
      if (group.delay == none) continue;
      network += fmt::format("{}\n", setting.value_of(program_.graph, group.delay));
      delays_ms[&group] = setting.value_of(program_.graph, group.delay_ms);
    }
    for (const auto& [group, earlier] :
         seen_.try_emplace(digest(network), delays_ms).first->second) {
      if (earlier == delays_ms.at(group)) continue;
      const auto steps = static_cast<int>(setting.value_of(program_.graph, group->delay));
      twins_.try_emplace(
          group,
          program_.source->cite(
              group->delay_at,
              fmt::format("the delays of {:g} ms and {:g} ms both round to {} of {} ms, so "
                          "those two sweep points have the same network",
                          earlier, delays_ms.at(group), counted(steps, "step"), setting.dt_ms())));
    }
  }

  const Program& program_;
  std::set<std::string> delay_keys_;
  std::map<std::string, std::map<const Group*, float>> seen_;
  std::map<const Group*, std::string> twins_;
};

}  // namespace

std::unique_ptr<Surveyor> make_surveyor(const Program& program) {
  return std::make_unique<ModelSurveyor>(program);
}

}  // namespace spikevote::language
