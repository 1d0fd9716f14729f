#include "study/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "language/keys.hpp"
#include "study/layers.hpp"
#include "study/model.hpp"
#include "study/read_expectations.hpp"
#include "study/read_search.hpp"
#include "study/sweep.hpp"
#include "study/validate.hpp"
#include "study/write.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

bool is_sweep(const std::string& key, const toml::table& /*table*/) { return key == "sweep"; }

bool is_table_of_keys(const std::string& name, const StudyKeys& keys) {
  const auto inside = [&](const Key& key) { return key.name.starts_with(name + "."); };
  return std::ranges::any_of(keys.network.keys(), inside) ||
         std::ranges::any_of(keys.whole.keys(), inside);
}

/// A path as a stored study holds it.
std::string stored_path(const fs::path& path) {
  std::string text = fs::absolute(path).lexically_normal().string();
  check_utf8("the path " + text, text, "UTF-8");
  return text;
}

class Reader {
 public:
  explicit Reader(const ReadOptions& options) : options_(options) {}

  Study read(const std::vector<Layer>& layers, std::string name) {
    choose_model(layers);
    study_.name = std::move(name);
    study_.is_stored = options_.is_stored;
    study_.is_driven = options_.is_driven;
    study_.is_bare_model = layers.size() == 1 && layers.front().table.size() == 1;
    for (const Layer& layer : layers) add_layer(layer.table, layer.folder);
    for (const std::string& text : overrides_) add_override(text);
    read_default_files();
    if (options_.quick) scale_down();
    validate(study_);
    return std::move(study_);
  }

 private:
  [[nodiscard]] StudyKeys keys() const { return study_.keys(); }

  /// The model decides what the keys are, so it comes first wherever it stands.
  void choose_model(const std::vector<Layer>& layers) {
    std::string given;
    std::string origin;
    bool names_axis = false;
    int numerics = language::numerics_version;
    for (const auto& [table, folder] : layers) {
      if (options_.is_stored) numerics = table["numerics"]["version"].value_or(numerics);
      names_axis = names_axis || table["sweep"]["model"].is_array_of_tables();
      if (const toml::table* used = table["used-files"].as_table()) {
        for (const auto& [name, path] : *used)
          copies_[std::string(name.str())] = {folder, path.value_or("")};
      }
      const toml::node* model = table.get("model");
      if (model == nullptr) continue;
      given = std::get<std::string>(value_for(text_key("model", ""), *model));
      origin = origin_of(*model);
      folder_ = folder;
    }
    for (const std::string& text : options_.overrides) {
      const std::size_t equals = text.find('=');
      names_axis = names_axis || text.starts_with("sweep.model=");
      if (names_axis || equals == std::string::npos || bare(text.substr(0, equals)) != "model") {
        overrides_.push_back(text);
        continue;
      }
      given = bare(text.substr(equals + 1));
      origin = command_line;
      folder_.clear();
    }
    if (given.empty()) return;
    const fs::path path = folder_ / given;
    const auto read = [&] {
      const std::string text = contents_of(given, language::most::text_bytes);
      std::map<std::string, std::pair<std::string, std::string>> used;
      const auto read_used = [&](const language::UsedFile& file) {
        return (used[file.name] = {file.path, text_of(file)}).second;
      };
      study_ = Study(model_family(
          std::make_shared<language::ModelText>(path.string(), text, read_used), numerics));
      study_.model = keep_file(path, text);
      for (const auto& [name, file] : used)
        study_.used_files[name] = keep_file(file.first, file.second);
    };
    origin.starts_with(path.string() + ":") ? read() : at(origin, read);
    model_folder_ = path.parent_path();
  }

  /// A stored study has its own copy of each file that its model uses, and of the library's too.
  std::string text_of(const language::UsedFile& file) {
    if (const auto copy = copies_.find(file.name); copy != copies_.end()) {
      folder_ = copy->second.first;
      return contents_of(copy->second.second, language::most::text_bytes);
    }
    return file.read();
  }

  /// A model's tables are found relative to it, unless the study names others.
  void read_default_files() {
    folder_ = model_folder_;
    for (const Key& key : keys().network.keys()) {
      if (!key.is_path || study_.parameters.text(key.name).empty() ||
          study_.origins.contains(key.name))
        continue;
      const Axis* axis = study_.find_axis(key.name);
      try {
        study_.parameters.set(key.name, axis != nullptr
                                            ? axis->conditions.front().label
                                            : kept_name(study_.parameters.text(key.name)));
      } catch (const InputError& error) {
        language::fail_at_table(model_of(study_).text(), key.name, error.what());
      }
    }
  }

  [[nodiscard]] std::string contents_of(const std::string& given, std::size_t limit) const {
    const auto supplied = options_.files.find(given);
    return supplied != options_.files.end() ? supplied->second : read_file(folder_ / given, limit);
  }

  /// Returns the name under which the study keeps the file's contents.
  std::string keep_file(const fs::path& path, std::string contents) {
    std::string name = path.filename().string();
    if (study_.files.contains(name) && study_.files.at(name) != contents)
      name = digest(contents).substr(0, 8) + "-" + name;
    study_.files[name] = std::move(contents);
    return name;
  }

  std::string kept_name(const std::string& given) {
    const auto [file, dataset] = split_dataset(given);
    return keep_file(folder_ / file,
                     contents_of(file, study_.model.empty() ? limits::stimulus_file_bytes
                                                            : limits::data_file_bytes)) +
           dataset;
  }

  void add_layer(const toml::table& table, const fs::path& folder) {
    folder_ = folder;
    // A layer's own axes and phases come last, so that they override its plain values.
    for (const Leaf& leaf : leaves(table, is_sweep)) {
      if (leaf.key == "extends" || leaf.key == "model" || leaf.key == "sweep") continue;
      if (leaf.key == "phase" && !leaf.node->is_table()) continue;
      if (leaf.key.starts_with("used-files")) continue;
      if (const toml::array* tables = leaf.node->as_array();
          tables != nullptr && leaf.key == "expect") {
        study_.expectations = read_expectations(*tables);
        continue;
      }
      at(origin_of(*leaf.node), [&] { assign(leaf); });
    }
    if (const toml::node* phases = table.get("phase"); phases != nullptr && !phases->is_table()) {
      at(origin_of(*phases), [&] {
        set_phases(*phases, table.contains("protocol.blocks") ||
                                table.at_path("protocol.blocks").node() != nullptr);
      });
    }
    if (const toml::node* sweep = table.get("sweep")) {
      at(origin_of(*sweep), [&] { add_axes(*sweep); });
    }
  }

  void add_override(const std::string& text) {
    const std::string origin(command_line);
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw LocatedError(origin, fmt::format("\"{}\" should read KEY=VALUE", text));
    }
    const std::string key = dotted_key(trimmed(text.substr(0, equals)));
    const std::string value = trimmed(text.substr(equals + 1));
    if (pick_condition(key, value)) return;
    if (key == "extends") throw LocatedError(origin, "\"extends\" can only stand in a study file");

    constexpr std::string_view sweep = "sweep.";
    const std::string left = key.starts_with(sweep)
                                 ? "sweep." + toml_string(key.substr(sweep.size()))
                                 : toml_string(key);
    const Key* known = at(origin, [&] { return keys().find(split_phase(key).second); });
    const bool wants_text =
        known != nullptr && std::holds_alternative<std::string>(known->fallback);
    const bool quoted = value.starts_with('"') || value.starts_with('\'');
    toml::table table;
    try {
      if (!wants_text || quoted) table = parse_toml(left + " = " + value, origin);
    } catch (const InputError&) {
      if (value.starts_with('[') || value.starts_with('{')) throw;
    }
    if (table.size() != 1) table = parse_toml(left + " = " + toml_string(value), origin);
    add_layer(table, {});
  }

  static std::string trimmed(const std::string& text) {
    const std::size_t first = text.find_first_not_of(" \t");
    return first == std::string::npos
               ? ""
               : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
  }

  /// A key without any quotes around its parts.
  static std::string dotted_key(const std::string& text) {
    if (text.find_first_of("\"'") == std::string::npos) return text;
    try {
      const toml::table table = parse_toml(text + " = 0", std::string(command_line));
      return leaves(table).at(0).key;
    } catch (const InputError&) {
      return text;  // The quote is a part of a name.
    }
  }

  /// A path key comes to hold the name under which the study keeps the file's contents.
  Value read_value(const Key& key, const toml::node& node) {
    Value value = value_for(key, node);
    if (!key.is_path || value == Value("")) return value;
    const std::string& given = std::get<std::string>(value);
    return keys().whole.find(key.name) != nullptr ? stored_path(folder_ / given) : kept_name(given);
  }

  void assign(const Leaf& leaf) {
    if (leaf.node->is_table() && is_table_of_keys(leaf.key, keys())) return;  // It is empty.
    if (add_entry(leaf) || add_to_search(study_, leaf)) return;
    const auto [phase, name] = split_phase(leaf.key);
    if (phase != 0 && name == "blocks") {
      check_phase_exists(study_, phase);
      study_.phase_blocks[phase - 1] = read_blocks(*leaf.node);
      study_.origins.erase("protocol.blocks");
      return;
    }
    const Key& key = phase == 0 ? keys().known(name) : keys().of_network(leaf.key);
    assign({leaf.key, read_value(key, *leaf.node), origin_of(*leaf.node)});
  }

  /// Whether the leaf lies within a key that is a table, such as plot.labels.
  bool add_entry(const Leaf& leaf) {
    const std::size_t dot = leaf.key.find('.', leaf.key.find('.') + 1);
    const Key* key = keys().whole.find(leaf.key.substr(0, dot));
    if (key == nullptr || !key->is_table) return false;
    if (dot == std::string::npos) return leaf.node->is_table();
    std::string text = leaf.node->value_or("");
    if (const toml::array* numbers = leaf.node->as_array()) {
      for (const toml::node& number : *numbers)
        text += fmt::format("{}{}", text.empty() ? "" : ", ", number.value_or(HUGE_VAL));
    } else if (!leaf.node->is_string()) {
      throw InputError(fmt::format("\"{}\" must be a string or a list of numbers", leaf.key));
    }
    std::vector<std::string> entries = study_.settings.names(key->name);
    entries.push_back(leaf.key.substr(dot + 1) + "=" + text);
    assign({key->name, entries, origin_of(*leaf.node)});
    return true;
  }

  /// Setting a swept key drops its axis, and `--set` takes a searched one out of the search.
  void assign(const Assignment& change) {
    drop_axes([&](const Axis& axis) { return axis.sets(change.key); });
    if (study_.search && change.origin == command_line &&
        std::erase_if(study_.search->over, [&](const auto& own) { return own.key == change.key; }) >
            0 &&
        study_.search->over.empty())
      study_.search.reset();
    study_.origins[change.key] = change.origin;
    if (split_phase(change.key).first != 0) {
      std::erase_if(study_.phase_changes,
                    [&](const Assignment& old) { return old.key == change.key; });
      study_.phase_changes.push_back(change);
    } else if (keys().network.find(change.key) != nullptr) {
      study_.parameters.set(change.key, change.value);
    } else {
      study_.settings.set(change.key, change.value);
    }
  }

  /// The [plot] settings that name a dropped axis go with it.
  template <class Predicate>
  void drop_axes(Predicate dropped) {
    for (const Axis& axis : study_.axes) {
      if (!dropped(axis)) continue;
      for (const char* key : {"plot.x", "plot.y", "plot.compare_to"}) {
        const std::string& text = study_.settings.text(key);
        if (text == axis.name || text.starts_with(axis.name + "=") || axis.find(text)) {
          study_.settings.set(key, std::string());
        }
      }
      for (const char* key : {"plot.labels", "plot.limits", "plot.scales"}) {
        std::vector<std::string> entries = study_.settings.names(key);
        std::erase_if(entries,
                      [&](const auto& entry) { return entry.starts_with(axis.name + "="); });
        study_.settings.set(key, entries);
      }
    }
    std::erase_if(study_.axes, dropped);
  }

  /// `--set network=bump` keeps one of an axis's named conditions.
  bool pick_condition(const std::string& axis_name, const std::string& label) {
    const Axis* axis = study_.find_axis(axis_name);
    if (axis == nullptr || !axis->named) return false;
    auto found = axis->find(label);
    if (!found && label.starts_with('"')) {
      const toml::table table = parse_toml("name = " + label, std::string(command_line));
      found = axis->find(table["name"].value_or(label));
    }
    if (!found) {
      throw LocatedError(
          std::string(command_line),
          fmt::format(R"("{}" has no condition named "{}")", axis_name, bare(label)));
    }
    const auto assignments = axis->conditions[*found].assignments;
    drop_axes([&](const Axis& other) { return other.name == axis_name; });
    for (const Assignment& change : assignments) assign(change);
    return true;
  }

  [[nodiscard]] int read_blocks(const toml::node& node) const {
    const Key key = integer_key("blocks", 0, keys().known("protocol.blocks").range, "");
    return static_cast<int>(std::get<std::int64_t>(value_for(key, node)));
  }

  void set_phases(const toml::node& node, bool with_total) {
    if (!node.is_array_of_tables() || node.as_array()->size() > limits::phases) {
      throw InputError(fmt::format("\"phase\" must be 1 to {} [[phase]] tables", limits::phases));
    }
    if (!with_total) study_.origins.erase("protocol.blocks");
    study_.phase_blocks.clear();
    study_.phase_changes.clear();
    for (const toml::node& phase : *node.as_array()) {
      if (!phase.as_table()->contains("blocks")) {
        throw LocatedError(origin_of(phase), "a phase needs its number of \"blocks\"");
      }
      study_.phase_blocks.push_back(read_blocks(*phase.as_table()->get("blocks")));
      for (const Leaf& leaf : leaves(*phase.as_table())) {
        if (leaf.key == "blocks") continue;
        const std::string key = fmt::format("phase.{}.{}", study_.phase_blocks.size(), leaf.key);
        at(origin_of(*leaf.node), [&] { assign(Leaf{key, leaf.node}); });
      }
    }
  }

  void add_axes(const toml::node& node) {
    if (!node.is_table()) throw InputError("\"sweep\" must be a table");
    const auto read = [&](const Key& key, const toml::node& item) { return read_value(key, item); };
    for (Axis& axis : read_sweep(*node.as_table(), keys(), read)) {
      const auto same = std::ranges::find(study_.axes, axis.name, &Axis::name);
      (same != study_.axes.end() ? *same : study_.axes.emplace_back()) = std::move(axis);
    }
  }

  void scale_down() {
    constexpr std::size_t most_values = 5;
    study_.settings.set("runs", std::min(study_.settings.runs(), 3));
    if (auto& search = study_.search)
      search->budget = std::min(search->budget, std::max<std::int64_t>(8, search->budget / 100));
    for (Axis& axis : study_.axes) {
      const std::size_t count = axis.conditions.size();
      if (!axis.numeric() || count <= most_values) continue;
      std::vector<std::size_t> positions;
      for (std::size_t k = 0; k < most_values; ++k)
        positions.push_back(k * (count - 1) / (most_values - 1));
      // The baseline takes the place of the nearest value but the ends.
      const auto baseline = axis.find(study_.settings.text("plot.compare_to"));
      if (baseline && std::ranges::count(positions, *baseline) == 0) {
        *std::ranges::min_element(positions.begin() + 1, positions.end() - 1, {}, [&](auto other) {
          return std::max(other, *baseline) - std::min(other, *baseline);
        }) = *baseline;
      }
      std::vector<Condition> kept;
      for (const std::size_t position : positions) kept.push_back(axis.conditions[position]);
      axis.conditions = std::move(kept);
      axis.range.clear();
    }
  }

  const ReadOptions& options_;
  Study study_;
  std::vector<std::string> overrides_;  ///< All but the model.
  fs::path folder_;
  fs::path model_folder_;
  std::map<std::string, std::pair<fs::path, std::string>>
      copies_;  ///< Of used files: a folder, and a path from it.
};

}  // namespace

Study read_study(const fs::path& path, const ReadOptions& options) {
  Study study = Reader(options).read(layers_of(path), path.stem().string());
  study.folder = fs::weakly_canonical(path).parent_path();
  return study;
}

Study parse_study(std::string_view text, const ReadOptions& options) {
  return Reader(options).read(layers_of(parse_toml(text, "study")), "study");
}

Study restated(const Study& study, std::vector<std::string> overrides) {
  ReadOptions options{.overrides = std::move(overrides), .is_stored = study.is_stored};
  for (const auto& [name, contents] : study.files) options.files[usual_input_path(name)] = contents;
  Study again = parse_study(to_toml(study), options);
  again.name = study.name;
  again.folder = study.folder;
  return again;
}

}  // namespace spikevote
