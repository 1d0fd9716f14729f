#include "study/read_expectations.hpp"

#include <fmt/format.h>

namespace spikevote {
namespace {

void add_to_expectation(Expectation& own, const std::string& key, const toml::node& node) {
  if (key == "measure") {
    own.measure = std::get<std::string>(value_for(text_key(key, ""), node));
  } else if (key == "at" && node.is_array()) {
    own.at = std::get<std::vector<std::string>>(value_for(names_key(key, ""), node));
  } else if (key == "at") {
    own.at = {std::get<std::string>(value_for(text_key(key, ""), node))};
  } else if (key == "block") {
    own.block = std::get<std::int64_t>(value_for(integer_key(key, 0, non_negative, ""), node));
  } else if (key == "above" || key == "below" || key == "near" || key == "within") {
    own.bounds[key] = std::get<double>(
        value_for(real_key(key, 0, "", key == "within" ? non_negative : any_value, ""), node));
  } else {
    throw InputError(fmt::format(
        R"(unknown key "{}" in [[expect]], which takes "measure", "at", "block", "above", "below", "near" and "within")",
        key));
  }
}

}  // namespace

std::vector<Expectation> read_expectations(const toml::array& tables) {
  std::vector<Expectation> all;
  for (const toml::node& table : tables) {
    Expectation& own = all.emplace_back(Expectation{.origin = origin_of(table)});
    if (!table.is_table())
      throw LocatedError(own.origin, "each expectation is an [[expect]] table");
    for (const Leaf& leaf : leaves(*table.as_table()))
      at(origin_of(*leaf.node), [&] { add_to_expectation(own, leaf.key, *leaf.node); });
    if (own.measure.empty()) throw LocatedError(own.origin, R"([[expect]] needs a "measure")");
    if (own.bounds.empty() || own.bounds.contains("near") != own.bounds.contains("within"))
      throw LocatedError(own.origin,
                         R"([[expect]] needs "above", "below", or "near" with "within")");
  }
  return all;
}

}  // namespace spikevote
