#include "study/search.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "numerics/doubles.hpp"
#include "study/model.hpp"
#include "study/toml.hpp"
#include "study/validate.hpp"
#include "study/write.hpp"
#include "support/csv.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

void check_searched_range(SearchedKey& own, const Key& key) {
  own.is_integer = std::holds_alternative<std::int64_t>(key.fallback);
  if (!own.is_integer && !std::holds_alternative<double>(key.fallback))
    throw InputError(fmt::format(R"("{}" is no number, so it has no range. Sweep it)", own.key));
  if (!own.from || !own.to || own.operators || own.constants || own.size)
    throw InputError(
        fmt::format(R"("{}" is a number, so it takes "from", "to" and perhaps "scale")", own.key));
  if (*own.from >= *own.to) throw InputError(R"("from" must be less than "to")");
  if (own.scale == "log" && *own.from <= 0)
    throw InputError("a range on a log scale must be above 0");
  for (const double end : {*own.from, *own.to}) {
    checked(key, end);
    if (own.scale == "whole" && end != std::round(end))
      throw InputError("a range of whole numbers must end in whole numbers");
  }
}

void check_searched_formula(SearchedKey& own, const Search& search) {
  if (search.method != "formula")
    throw InputError(fmt::format(R"("{}" is a formula, so it needs method = "formula")", own.key));
  if (own.from || own.to || !own.scale.empty())
    throw InputError(fmt::format(
        R"("{}" is a formula, so it takes "operators", "constants" and "size")", own.key));
  own.operators = own.operators.value_or(std::vector<std::string>{"+", "-", "*", "/"});
  own.constants = own.constants.value_or(std::vector{1.0});
  own.size = own.size.value_or(12);
  if (own.arguments.empty() && own.constants->empty())
    throw InputError("this formula has no arguments, so it needs constants");
}

/// Returns whether any point has a formula of that key.
bool find_arguments(const Study& study, SearchedKey& own) {
  bool found = false;
  for (std::size_t point = 0; point < study.points() && !study.model.empty(); ++point) {
    for (const auto& formula :
         model_of(study).program(study.phases(point).front().parameters).formulas) {
      if (formula.key != split_phase(own.key).second) continue;
      if (std::exchange(found, true) && own.arguments != formula.arguments)
        throw InputError(fmt::format(R"(the parts give "{}" different arguments)", own.key));
      own.arguments = formula.arguments;
    }
  }
  return found;
}

void check_searched_key(const Study& study, const Search& search, SearchedKey& own) {
  const Key& key = study.keys().of_network(own.key);
  check_phase_exists(study, split_phase(own.key).first);
  if (key.name == "seed") throw InputError("a search for the best seed would find only luck");
  for (const Axis& axis : study.axes) {
    if (axis.sets(own.key))
      throw InputError(fmt::format(R"("{}" is both swept and searched. Choose one)", own.key));
  }
  const bool is_text = std::holds_alternative<std::string>(key.fallback);
  is_text&& find_arguments(study, own) ? check_searched_formula(own, search)
                                       : check_searched_range(own, key);
}

void check_search_itself(const Study& study, const Search& search) {
  if (search.method.empty())
    throw InputError(R"([search] needs a method: "sobol", "cma" or "formula")");
  if (search.budget == 0)
    throw InputError("[search] needs a budget, which is the number of candidates for each point");
  if (search.over.empty()) throw InputError("[search.over] must name the keys to search");
  if (search.over.size() > limits::searched_keys)
    throw InputError(fmt::format("a search can have at most {} keys", limits::searched_keys));
  const double candidates = 1.0 * search.budget * study.points();
  if (candidates > limits::candidates || candidates * study.settings.runs() > limits::networks ||
      candidates * study.settings.runs() * (study.settings.blocks() + 1) > limits::tests)
    throw InputError(
        fmt::format("the search has {:.0f} candidates. The limits are {} candidates, {} networks "
                    "and {:.0f} tests",
                    candidates, limits::candidates, limits::networks, limits::tests));
  if (search.method == "cma" && search.population != 0 && search.population < 4)
    throw InputError(R"("cma" needs a population of at least 4)");
  if (!study.settings.is_default("start.results"))
    throw InputError(
        "a search can't start from stored networks. Put their training in a first [[phase]]");
  for (const char* name : {"candidate", "score", "failed"}) {
    if (study.find_axis(name) != nullptr)
      throw InputError(
          fmt::format(R"(a search's results use the name "{}", so no axis can have it)", name));
  }
  for (const Key& key : study.keys().network.keys()) {
    if (key.name.starts_with("search."))
      throw InputError(R"(the model has a group called "search". Rename it)");
  }
}

}  // namespace

Value SearchedKey::at(double share) const {
  const bool is_whole = is_integer || scale == "whole";
  const double low = from.value_or(0);
  const double high = to.value_or(0);
  const double end = high + (is_whole ? 1 : 0);
  const double value = scale == "log"
                           ? low * numerics::double_exp(share * numerics::double_log(end / low))
                           : low + share * (end - low);
  // Nine digits are all that a float has.
  const double kept = std::clamp(
      is_whole ? std::floor(value) : as_number(fmt::format("{:.9g}", value)).value_or(value), low,
      high);
  return is_integer ? Value(static_cast<std::int64_t>(kept)) : Value(kept);
}

double SearchedKey::share_of(const Value& value) const {
  const auto along = [&](double number) { return scale == "log" ? std::log(number) : number; };
  const double low = along(from.value_or(0));
  return (along(as_real(value)) - low) / (along(to.value_or(0)) - low);
}

std::size_t Search::generation() const {
  if (method == "sobol") return budget;
  if (population > 0) return population;
  return method == "cma" ? 4 + static_cast<std::size_t>(
                                   3 * numerics::double_log(static_cast<double>(over.size())))
                         : 100;
}

void check_search(Study& study) {
  if (!study.search) return;
  Search& search = *study.search;
  at(search.origin, [&] { check_search_itself(study, search); });
  for (SearchedKey& own : search.over)
    at(own.origin, [&] { check_searched_key(study, search, own); });
  if (search.method == "formula" && std::ranges::none_of(search.over, &SearchedKey::is_formula))
    throw LocatedError(
        search.origin,
        R"(the method "formula" needs a formula in [search.over]. For numbers alone, take "cma")");
}

std::string to_toml(const Search& search) {
  std::string text = fmt::format("\n[search]\nmethod = {}\nbudget = {}\n",
                                 toml_string(search.method), search.budget);
  if (search.population > 0) text += fmt::format("population = {}\n", search.population);
  text += "\n[search.over]\n";
  for (const SearchedKey& own : search.over) {
    text += toml_string(own.key);
    if (own.operators && own.constants && own.size) {
      text +=
          fmt::format(" = {{ operators = \"{}\", constants = [{}], size = {} }}\n",
                      fmt::join(*own.operators, " "), fmt::join(*own.constants, ", "), *own.size);
    } else {
      text += fmt::format(" = {{ from = {}, to = {}, scale = \"{}\" }}\n", own.from.value_or(0),
                          own.to.value_or(0), own.scale.empty() ? "linear" : own.scale);
    }
  }
  return text;
}

std::string identity_of(Search search) {
  search.budget = 0;
  std::string text = to_toml(search);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace spikevote
