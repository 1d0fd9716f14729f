#include "study/sweep.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "study/range.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

SweepRange read_range(const toml::table& table) {
  const auto number = [](const std::string& name, const toml::node& node) {
    return std::get<double>(value_for(real_key(name, 0, "", any_value, ""), node));
  };
  SweepRange range;
  for (const auto& [name, node] : leaves(table)) {
    if (name == "from") {
      range.from = number(name, *node);
    } else if (name == "to") {
      range.to = number(name, *node);
    } else if (name == "step") {
      range.step = number(name, *node);
    } else if (name == "count") {
      range.count = std::get<std::int64_t>(value_for(integer_key(name, 0, any_value, ""), *node));
    } else if (name == "scale") {
      range.logarithmic = value_for(choice_key(name, {"linear", "log"}, ""), *node) == Value("log");
    } else {
      throw InputError(fmt::format(
          R"(unknown key "{}" in a range, which takes "from", "to", "count" or "step", and "scale")",
          name));
    }
  }
  if (!table.contains("from") || !table.contains("to")) {
    throw InputError(R"(a range needs "from" and "to")");
  }
  return range;
}

void add_value(Axis& axis, const Value& value, const std::string& origin) {
  axis.conditions.push_back({value, {{axis.name, value, origin}}});
}

void add_range(Axis& axis, const toml::table& table, const Key& key) {
  const bool whole = std::holds_alternative<std::int64_t>(key.fallback);
  SweepRange range;
  std::vector<double> values;
  try {
    range = read_range(table);
    values = expand(range);
  } catch (const LocatedError&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(fmt::format("\"{}\": {}", axis.name, error.what()));
  }
  for (const double value : values) {
    // Sizes on a log scale are rounded. On a linear one a fraction is a mistake.
    const bool as_integer =
        whole && std::abs(value) < 1e12 && (range.logarithmic || value == std::round(value));
    add_value(axis,
              checked(key, as_integer ? Value(std::int64_t{std::llround(value)}) : Value(value)),
              axis.origin);
  }
  axis.logarithmic = range.logarithmic;
  axis.range = fmt::format(
      "{{ from = {}, to = {}, {}{} }}", range.from, range.to,
      range.step ? fmt::format("step = {}", *range.step) : fmt::format("count = {}", values.size()),
      range.logarithmic ? ", scale = \"log\"" : "");
}

void check_name(std::string_view name) {
  const auto control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  if (name.empty() || name.size() > limits::name_bytes || std::ranges::any_of(name, control)) {
    throw InputError(fmt::format("a name must be one line of 1 to {} bytes", limits::name_bytes));
  }
}

Condition read_condition(const toml::table& table, const StudyKeys& keys,
                         const ReadValue& read_value) {
  const auto name = table["name"].value_exact<std::string>();
  if (!name) throw InputError("each condition needs a name, such as name = \"control\"");
  check_name(*name);
  Condition condition{*name, {}};
  for (const Leaf& leaf : leaves(table)) {
    if (leaf.key == "name") continue;
    const std::string origin = origin_of(*leaf.node);
    at(origin, [&] {
      condition.assignments.push_back(
          {leaf.key, read_value(keys.of_network(leaf.key), *leaf.node), origin});
    });
  }
  return condition;
}

void add_list(Axis& axis, const toml::array& list, const StudyKeys& keys,
              const ReadValue& read_value) {
  if (list.empty() || list.size() > limits::points) {
    throw InputError(
        fmt::format("the sweep of \"{}\" needs 1 to {} values", axis.name, limits::points));
  }
  axis.named = list.is_array_of_tables() && keys.find(axis.name) == nullptr;
  for (const toml::node& item : list) {
    const std::string origin = origin_of(item);
    at(origin, [&] {
      if (axis.named) {
        axis.conditions.push_back(read_condition(*item.as_table(), keys, read_value));
      } else {
        add_value(axis, read_value(keys.of_network(axis.name), item), origin);
      }
    });
  }
}

Axis read_axis(const Leaf& leaf, const StudyKeys& keys, const ReadValue& read_value) {
  Axis axis{.name = leaf.key, .origin = origin_of(*leaf.node)};
  check_name(axis.name);
  if (const toml::array* list = leaf.node->as_array()) {
    add_list(axis, *list, keys, read_value);
  } else if (const toml::table* range = leaf.node->as_table()) {
    add_range(axis, *range, keys.of_network(axis.name));
  } else {
    throw InputError(fmt::format("the sweep of \"{}\" must be a list or a range{}",
                                 keys.of_network(axis.name).name,
                                 decimal_comma_hint(leaf.node->value_or(""))));
  }
  std::set<Value> seen;
  for (const Condition& condition : axis.conditions) {
    if (seen.insert(condition.label).second) continue;
    throw InputError(fmt::format("the sweep of \"{}\" has the duplicate value {}", axis.name,
                                 to_text(condition.label)));
  }
  return axis;
}

}  // namespace

std::vector<Axis> read_sweep(const toml::table& sweep, const StudyKeys& keys,
                             const ReadValue& read_value) {
  std::vector<Axis> axes;
  std::size_t values = 0;
  const auto is_range = [&](const std::string& key, const toml::table& table) {
    return keys.find(key) != nullptr ||
           ((table.contains("from") || table.contains("to")) &&
            keys.find(key + ".from") == nullptr && keys.find(key + ".to") == nullptr);
  };
  for (const Leaf& leaf : leaves(sweep, is_range)) {
    at(origin_of(*leaf.node), [&] {
      axes.push_back(read_axis(leaf, keys, read_value));
      values += axes.back().conditions.size() - 1;
      if (values >= limits::points) {
        throw InputError(fmt::format("the sweep is over the limit of {} points", limits::points));
      }
    });
  }
  return axes;
}

}  // namespace spikevote
