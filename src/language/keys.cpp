#include "language/keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "family/family.hpp"
#include "language/lower/lower.hpp"
#include "support/error.hpp"

namespace spikevote::language {
namespace {

/// A group's keys depend on one choice at most, so it is enough to change one at a time.
void for_each_choice(const ModelText& text,
                     const std::function<void(const Program&, Offset)>& action) {
  action(read_keys(text, {}), 0);
  for (const syntax::Group& group : text.own().groups) {
    for (std::size_t k = 1; k < group.like.size(); ++k)
      action(read_keys(text, {{choice_key_of(group), std::string(group.like[k].text)}}),
             group.like[k].at);
  }
}

}  // namespace

std::vector<Key> keys_of(const Program& program) {
  std::vector<Key> keys = protocol_keys(0);
  keys.back().meaning =
      "trials in a test, whose changes are thrown away; 0 to measure while learning";
  for (const auto& [name, fallback, unit, meaning, counts_cells, use, rows_of] :
       program.parameters) {
    if (rows_of != none) continue;
    const std::string own = name.substr(name.find('.') + 1);
    const Range range = name == "trial.dt_ms" ? positive : any_value;
    keys.push_back(
        counts_cells ? integer_key(name, static_cast<std::int64_t>(fallback), {1, most::cells}, own)
                     : real_key(name, fallback, unit.name, range, own));
    if (!meaning.empty()) keys.back().meaning = meaning;
    if (name != "trial.dt_ms") continue;
    keys.push_back(choice_key("trial.integrator",
                              {integrator_names.begin(), integrator_names.end()},
                              "integrator of the groups that declare none"));
  }
  for (const TableKey& table : program.tables) {
    const char* usual = table.holds_events ? "spike times" : "a table of numbers";
    keys.push_back(path_key(table.key, table.meaning.empty() ? usual : table.meaning));
    keys.back().fallback = table.path;
  }
  for (const Formula& formula : program.formulas) {
    keys.push_back(text_key(formula.key, fmt::format("{}{}a formula of {}", formula.meaning,
                                                     formula.meaning.empty() ? "" : "; ",
                                                     fmt::join(formula.arguments, ", "))));
    keys.back().fallback = formula.text;
  }
  return keys;
}

std::vector<Key> keys_of(const ModelText& text) {
  std::vector<Key> keys;
  std::map<std::string, std::size_t> places;
  for_each_choice(text, [&](const Program& program, Offset at) {
    for (const Key& key : keys_of(program)) {
      const auto [place, is_new] = places.try_emplace(key.name, keys.size());
      Key& known = is_new ? keys.emplace_back(key) : keys[place->second];
      const bool differs = known.fallback != key.fallback || known.unit != key.unit;
      if (differs &&
          (known.fallback.index() != key.fallback.index() || known.is_path || key.is_path))
        program.source->fail(
            at,
            fmt::format(
                R"(this part's "{}" is another file or kind of value than an earlier part's. Rename one)",
                key.name));
      known.has_many_defaults |= differs;
    }
  });
  for (const syntax::Group& group : text.own().groups) {
    if (!group.has_choice) continue;
    std::vector<std::string> parts;
    for (const syntax::Name part : group.like) parts.emplace_back(part.text);
    keys.push_back(
        choice_key(choice_key_of(group), parts, fmt::format("kind of {}", group.name.text)));
  }
  return keys;
}

void fail_at_table(const ModelText& text, const std::string& key, const std::string& message) {
  for_each_choice(text, [&](const Program& program, Offset /*at*/) {
    const auto table = std::ranges::find(program.tables, key, &TableKey::key);
    if (table != program.tables.end()) program.source->fail(table->at, message);
  });
  throw InputError(message);
}

}  // namespace spikevote::language
