#include "study/layers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/write.hpp"
#include "support/files.hpp"
#include "support/limits.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

class LayerReader {
 public:
  void add_file(const fs::path& path) {
    // A stored study spells out what it was given, which may be much longer.
    const std::string text = read_file(path, is_signed(path) ? SIZE_MAX : limits::study_file_bytes);
    const fs::path identity = fs::weakly_canonical(path);
    if (std::ranges::find(chain_, identity) != chain_.end()) {
      throw InputError(fmt::format("\"extends\" makes a cycle, back to {}", path.string()));
    }
    if (chain_.size() > limits::extends_depth) {
      throw InputError(
          fmt::format("\"extends\" goes deeper than the limit of {} files", limits::extends_depth));
    }
    chain_.push_back(identity);
    add({parse_toml(text, path.string()), path.parent_path()});
  }

  void add(Layer layer) {
    if (const toml::node* parent = layer.table.get("extends")) {
      const auto name = std::get<std::string>(value_for(text_key("extends", ""), *parent));
      at(origin_of(*parent), [&] { add_file(layer.folder / name); });
    }
    layers.push_back(std::move(layer));
  }

  std::vector<Layer> layers;

 private:
  std::vector<fs::path> chain_;
};

}  // namespace

std::vector<Layer> layers_of(const fs::path& file) {
  LayerReader reader;
  if (file.extension() == ".model") {
    reader.add({parse_toml("model = " + toml_string(file.filename().string()), file.string()),
                file.parent_path()});
  } else {
    reader.add_file(file);
  }
  return std::move(reader.layers);
}

std::vector<Layer> layers_of(toml::table table) {
  LayerReader reader;
  reader.add({std::move(table), {}});
  return std::move(reader.layers);
}

}  // namespace spikevote
