#include "study/read_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "support/limits.hpp"

namespace spikevote {
namespace {

std::vector<std::string> operators_in(const std::string& text) {
  const std::set<std::string> known{"+",   "-",   "*",   "/",    "min", "max",
                                    "abs", "exp", "log", "sqrt", "tanh"};
  std::istringstream words(text);
  std::vector<std::string> all;
  for (std::string word; words >> word; all.push_back(word)) {
    if (!known.contains(word))
      throw InputError(fmt::format(
          R"("{}" is no operator. Choose from + - * / min max abs exp log sqrt tanh, with spaces between)",
          word));
  }
  if (all.empty()) throw InputError("a formula needs at least one operator");
  return all;
}

void set_field(SearchedKey& own, const std::string& field, const toml::node& node) {
  const auto number = [&](const toml::node& item) {
    return std::get<double>(value_for(real_key(field, 0, "", {-1e15, 1e15}, ""), item));
  };
  if (field == "from" || field == "to") {
    (field == "from" ? own.from : own.to) = number(node);
  } else if (field == "scale") {
    own.scale =
        std::get<std::string>(value_for(choice_key(field, {"linear", "log", "whole"}, ""), node));
  } else if (field == "operators") {
    own.operators = operators_in(std::get<std::string>(value_for(text_key(field, ""), node)));
  } else if (field == "size") {
    own.size = static_cast<int>(
        std::get<std::int64_t>(value_for(integer_key(field, 0, {1, 31}, ""), node)));
  } else if (field == "constants" && node.is_array()) {
    own.constants.emplace();
    for (const toml::node& item : *node.as_array()) own.constants->push_back(number(item));
  } else {
    throw InputError(fmt::format(
        R"("{}" can't stand here. A range takes "from", "to" and "scale", and a formula takes "operators", a list of "constants" and "size")",
        field));
  }
}

void add_searched_key(const Study& study, Search& search, const std::string& name,
                      const toml::node& node) {
  const bool is_whole_entry =
      node.is_table() || study.keys().find(split_phase(name).second) != nullptr;
  if (is_whole_entry && !node.is_table())
    throw InputError(fmt::format(R"("{}" needs a range, as in {{ from = 0, to = 1 }})", name));
  const std::size_t dot = is_whole_entry ? name.size() : name.rfind('.');
  const std::string key = name.substr(0, dot);
  static_cast<void>(study.keys().of_network(key));
  auto own = std::ranges::find(search.over, key, &SearchedKey::key);
  if (own == search.over.end()) own = search.over.insert(own, {key});
  own->origin = origin_of(node);
  if (!is_whole_entry) set_field(*own, name.substr(dot + 1), node);
}

}  // namespace

bool add_to_search(Study& study, const Leaf& leaf) {
  if (leaf.key == "search" && leaf.node->value_exact<bool>() == false) {
    study.search.reset();
    return true;
  }
  if (!leaf.key.starts_with("search.") || study.keys().find(leaf.key) != nullptr) return false;
  Search& search =
      study.search ? *study.search : study.search.emplace(Search{.origin = origin_of(*leaf.node)});
  const std::string name = leaf.key.substr(leaf.key.find('.') + 1);
  if (name == "method") {
    search.method = std::get<std::string>(
        value_for(choice_key(leaf.key, {"sobol", "cma", "formula"}, ""), *leaf.node));
  } else if (name == "budget" || name == "population") {
    (name == "budget" ? search.budget : search.population) = std::get<std::int64_t>(
        value_for(integer_key(leaf.key, 0, {1, limits::candidates}, ""), *leaf.node));
  } else if (name.starts_with("over.")) {
    add_searched_key(study, search, name.substr(name.find('.') + 1), *leaf.node);
  } else if (name != "over" || !leaf.node->is_table()) {
    throw InputError(fmt::format(
        R"(unknown key "{}". [search] takes "method", "budget", "population" and the table "over")",
        leaf.key));
  }
  return true;
}

}  // namespace spikevote
