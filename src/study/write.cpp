#include "study/write.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "study/model.hpp"
#include "support/files.hpp"

namespace spikevote {
namespace {

std::string comment_on(const Key& key) {
  std::string comment = key.meaning;
  if (!key.unit.empty()) comment += fmt::format(" [{}]", key.unit);
  if (!key.choices.empty()) comment += fmt::format(": {}", fmt::join(key.choices, ", "));
  return comment;
}

/// Gives the path to write for a file that a network's key names.
using PathOf = std::function<std::string(const std::string& name)>;

std::string toml_value(const Study& study, const std::string& name, const Value& value,
                       const PathOf& path_of) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    const Key* key = study.keys().network.find(split_phase(name).second);
    return toml_string(key != nullptr && key->is_path && !text->empty() ? path_of(*text) : *text);
  }
  if (const auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    std::vector<std::string> items(texts->size());
    std::ranges::transform(*texts, items.begin(), toml_string);
    return to_text(items);
  }
  const std::string text = to_text(value);
  const bool looks_whole =
      std::holds_alternative<double>(value) && text.find_first_of(".e") == std::string::npos;
  return looks_whole ? text + ".0" : text;
}

std::string toml_value(const Study& study, const Assignment& change, const PathOf& path_of) {
  return toml_value(study, change.key, change.value, path_of);
}

/// A model's names may have letters that TOML wants in quotes.
std::string toml_name(const std::string& name) {
  return std::ranges::any_of(name, [](unsigned char byte) { return byte > 127; })
             ? toml_string(name)
             : name;
}

enum class Listing : std::uint8_t { all, commented, changes };

/// The keys, under their tables.
std::string tables(const Study& study, const PathOf& path_of, Listing listing) {
  std::vector<std::pair<std::string, std::string>> bodies{{"", ""}};
  if (!study.model.empty())
    bodies[0].second = "model = " + toml_string(path_of(study.model)) + "\n";
  for (const Values* values :
       std::initializer_list<const Values*>{&study.parameters, &study.settings}) {
    for (const Key& key : values->table().keys()) {
      if (listing == Listing::changes &&
          (values->is_default(key.name) || key.name.starts_with("plot.")))
        continue;
      if (listing == Listing::all && key.name == "analysis.criterion" && !study.has_criterion())
        continue;
      const std::size_t dot = key.name.rfind('.');
      const std::string table = dot == std::string::npos ? "" : key.name.substr(0, dot);
      auto body = std::ranges::find(bodies, table, &decltype(bodies)::value_type::first);
      if (body == bodies.end())
        body = bodies.insert(body, {table, "\n[" + toml_name(table) + "]\n"});
      const std::string line = toml_name(key.name.substr(dot + 1)) + " = " +
                               toml_value(study, key.name, (*values)[key.name], path_of);
      // Each part keeps its own default until the key is set.
      if (key.has_many_defaults && values->is_default(key.name)) body->second += "# ";
      body->second += listing != Listing::all ? fmt::format("{:<31} # {}\n", line, comment_on(key))
                                              : line + "\n";
    }
  }
  std::string text;
  for (const auto& [table, body] : bodies) text += body;
  return text;
}

std::string axis_values(const Study& study, const Axis& axis, const PathOf& path_of) {
  if (!axis.range.empty()) return axis.range;
  std::vector<std::string> items;
  for (const Condition& condition : axis.conditions) {
    if (!axis.named) {
      items.push_back(toml_value(study, condition.assignments.front(), path_of));
      continue;
    }
    std::string item = "\n  { name = " + toml_string(to_text(condition.label));
    for (const Assignment& change : condition.assignments) {
      item += fmt::format(", {} = {}", toml_string(change.key), toml_value(study, change, path_of));
    }
    items.push_back(item + " }");
  }
  return fmt::format("[{}{}]", fmt::join(items, axis.named ? "," : ", "), axis.named ? ",\n" : "");
}

std::string phases_and_sweep(const Study& study, const PathOf& path_of) {
  std::string text;
  for (std::size_t phase = 1; phase <= study.phase_blocks.size(); ++phase) {
    text += fmt::format("\n[[phase]]\nblocks = {}\n", study.phase_blocks[phase - 1]);
    for (const Assignment& change : study.phase_changes) {
      const auto [own_phase, key] = split_phase(change.key);
      if (own_phase == phase)
        text += fmt::format("{} = {}\n", toml_string(key), toml_value(study, change, path_of));
    }
  }
  if (!study.axes.empty()) text += "\n[sweep]\n";
  for (const Axis& axis : study.axes) {
    text += fmt::format("{} = {}\n", toml_string(axis.name), axis_values(study, axis, path_of));
  }
  return study.search ? text + to_toml(*study.search) : text;
}

std::string used_files(const Study& study, const PathOf& path_of) {
  std::string text = study.used_files.empty() ? "" : "\n[used-files]\n";
  for (const auto& [name, kept] : study.used_files)
    text += fmt::format("{} = {}\n", toml_string(name), toml_string(path_of(kept)));
  return text;
}

std::string expectations(const Study& study) {
  std::string text;
  for (const Expectation& own : study.expectations) {
    text += fmt::format("\n[[expect]]\nmeasure = {}\nat = {}\n", toml_string(own.measure),
                        toml_value(study, "at", own.at, {}));
    if (own.block) text += fmt::format("block = {}\n", *own.block);
    for (const auto& [word, value] : own.bounds)
      text += fmt::format("{} = {}\n", word, toml_value(study, word, value, {}));
  }
  return text;
}

}  // namespace

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += code < ' ' || code == 0x7f ? fmt::format("\\u{:04x}", code) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string to_toml(const Study& study, const InputPaths& inputs) {
  if (study.searched) return to_toml(*study.searched, inputs);
  const PathOf path_of = [&](const std::string& name) {
    const auto [file, dataset] = split_dataset(name);
    return (inputs.contains(file) ? inputs.at(file) : usual_input_path(file)) + dataset;
  };
  return tables(study, path_of, Listing::all) + used_files(study, path_of) +
         phases_and_sweep(study, path_of) + expectations(study);
}

std::string changes_as_toml(const Study& study) {
  if (study.searched) return changes_as_toml(*study.searched);
  return tables(study, std::identity(), Listing::changes) +
         phases_and_sweep(study, std::identity());
}

std::string describe_keys(const std::filesystem::path& model) {
  if (model.empty()) return tables(Study(), std::identity(), Listing::commented);
  const std::string text = read_file(model, language::most::text_bytes);
  Study study(model_family(std::make_shared<language::ModelText>(model.string(), text)));
  study.model = model.filename();
  return tables(
      study, [&](const std::string& name) { return model.parent_path() / name; },
      Listing::commented);
}

}  // namespace spikevote
