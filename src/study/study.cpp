#include "study/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <locale>

#include "study/model.hpp"
#include "support/csv.hpp"

namespace spikevote {

std::string Axis::dimension() const {
  std::string result = name;
  std::ranges::replace(result, '.', '_');
  const auto first = static_cast<unsigned char>(result.front());
  if (first < 0x80 && first != '_' &&
      !std::isalnum(static_cast<char>(first), std::locale::classic()))
    result.insert(0, "_");
  if (result.back() == ' ') result.back() = '_';
  return result;
}

std::optional<std::size_t> Axis::find(std::string_view text) const {
  const auto position = [&](std::string_view label) -> std::optional<std::size_t> {
    const auto number = numeric() ? as_number(label) : std::nullopt;
    for (const bool exactly : {true, false}) {
      const auto found = std::ranges::find_if(conditions, [&](const Condition& condition) {
        const std::string own = to_text(condition.label);
        return exactly ? own == label : number && as_number(own) == number;
      });
      if (found != conditions.end()) return found - conditions.begin();
    }
    return std::nullopt;
  };
  if (const auto found = position(text)) return found;
  for (auto equals = text.find('='); equals != std::string::npos;
       equals = text.find('=', equals + 1)) {
    const std::string_view left = text.substr(0, equals);
    if (left != name && bare(left) != name && bare(left) != dimension()) continue;
    const auto found = position(text.substr(equals + 1));
    return found ? found : position(bare(text.substr(equals + 1)));
  }
  return position(bare(text));
}

bool Axis::sets(std::string_view key) const {
  if (!named) return key == name;
  return std::ranges::any_of(conditions, [&](const Condition& condition) {
    return std::ranges::find(condition.assignments, key, &Assignment::key) !=
           condition.assignments.end();
  });
}

bool Axis::numeric() const {
  const Value& label = conditions.front().label;
  return std::holds_alternative<double>(label) || std::holds_alternative<std::int64_t>(label);
}

Study::Study() : Study(default_family()) {}

Study::Study(std::shared_ptr<const Family> model_family)
    : family(std::move(model_family)),
      settings(std::make_shared<KeyTable>(study_keys(*family))),
      parameters(family->keys()) {}

std::size_t Study::points() const {
  std::size_t count = 1;
  for (const Axis& axis : axes) count *= axis.conditions.size();
  return count;
}

std::vector<std::size_t> Study::indices(std::size_t point) const {
  std::vector<std::size_t> positions(axes.size());
  for (std::size_t a = axes.size(); a-- > 0;) {
    positions[a] = point % axes[a].conditions.size();
    point /= axes[a].conditions.size();
  }
  return positions;
}

std::size_t Study::point_at(const std::vector<std::size_t>& positions) const {
  std::size_t point = 0;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    point = point * axes[a].conditions.size() + positions[a];
  }
  return point;
}

std::string Study::describe(std::size_t point) const {
  const auto positions = indices(point);
  std::vector<std::string> parts;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    parts.push_back(axes[a].name + " = " + to_text(axes[a].conditions[positions[a]].label));
  }
  for (const Assignment& change : candidate_changes(point))
    parts.push_back(change.key + " = " + to_text(change.value));
  return axes.empty() ? "the only point" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string Study::in_network(std::size_t point, std::size_t run, std::string_view message) const {
  return fmt::format("in run {} at {}:\n{}", run, describe(point), message);
}

std::vector<Assignment> Study::candidate_changes(std::size_t point) const {
  std::vector<Assignment> changes;
  if (!search || candidates.empty() || is_refused(point)) return changes;
  const Candidate& own = candidates[point];
  for (std::size_t k = 0; k < own.values.size(); ++k)
    changes.push_back({search->over[k].key, own.values[k]});
  if (own.seed) changes.push_back({"seed", *own.seed});
  return changes;
}

std::vector<Phase> Study::phases(std::size_t point) const {
  std::vector<Phase> all{{parameters, settings.blocks()}};
  std::vector<const Assignment*> later;
  for (const Assignment& change : phase_changes) later.push_back(&change);
  const auto positions = indices(point);
  const auto take = [&](const std::vector<Assignment>& changes) {
    for (const Assignment& change : changes) {
      if (split_phase(change.key).first == 0) {
        all.front().parameters.set(change.key, change.value);
      } else {
        later.push_back(&change);
      }
    }
  };
  for (std::size_t a = 0; a < axes.size(); ++a) take(axes[a].conditions[positions[a]].assignments);
  const std::vector<Assignment> tried = candidate_changes(point);
  take(tried);
  if (!phase_blocks.empty()) all.resize(phase_blocks.size(), Phase(all.front()));
  for (std::size_t k = 0; k < phase_blocks.size(); ++k) all[k].blocks = phase_blocks[k];
  for (const Assignment* change : later) {
    const auto [phase, key] = split_phase(change->key);
    all[phase - 1].parameters.set(key, change->value);
  }
  return all;
}

std::set<std::int64_t> Study::seeds() const {
  std::set used{parameters.integer("seed")};
  for (const Axis& axis : axes) {
    for (const Condition& condition : axis.conditions) {
      for (const Assignment& change : condition.assignments) {
        if (change.key == "seed") used.insert(std::get<std::int64_t>(change.value));
      }
    }
  }
  return used;
}

std::int64_t Study::unused_seed_after(std::int64_t seed) const {
  const std::set<std::int64_t> used = seeds();
  do {
    seed = seed == INT64_MAX ? 0 : seed + 1;
  } while (used.contains(seed));
  return seed;
}

const Axis* Study::find_axis(std::string_view axis_name) const {
  const auto found = std::ranges::find(axes, axis_name, &Axis::name);
  return found == axes.end() ? nullptr : &*found;
}

std::string_view bare(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  const bool quoted = text.size() >= 2 && text.front() == text.back() &&
                      (text.front() == '"' || text.front() == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace spikevote
