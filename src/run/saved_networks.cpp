#include "run/saved_networks.hpp"

#include <fmt/format.h>

#include "store/archive.hpp"
#include "study/model.hpp"
#include "study/read.hpp"
#include "study/write.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace spikevote {

template <class Archive, MaybeConst<SavedNetworks::Progress> T>
void fields(Archive& archive, T& network) {
  archive(network.phase, network.learned_before, network.tested_before, network.failure);
}

namespace {

constexpr int saved_format = 2;
constexpr std::size_t saved_checksum_bytes = 32;

std::string saved_header(int format) {
  return fmt::format("Spikevote networks, format {}\n", format);
}

/// Format 1 has no failures, and lists without names the variables that numerics 1 had.
void unpack_format_1(Unpacker& unpacker, SavedNetworks& saved) {
  using language::Variable;
  saved.networks.resize(saved.study.networks());
  for (SavedNetworks::Progress& network : saved.networks)
    unpacker(network.phase, network.learned_before, network.tested_before);
  const language::Program& program = program_of(saved.study);
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    const Variable& own = program.variables[variable];
    if ((own.kind == Variable::Kind::state || own.kind == Variable::Kind::trial_state) &&
        own.role != Variable::Role::helper)
      unpacker(saved.variables[program.name_of(variable)]);
  }
}

}  // namespace

std::string SavedNetworks::bytes() const {
  Packer packer;
  packer(to_toml(study), study.files, learning_trials, other_trials, others_in_a_row, changes,
         networks, variables);
  return saved_header(saved_format) + digest(packer.bytes) + packer.bytes;
}

SavedNetworks SavedNetworks::from(std::string_view bytes) {
  const bool is_format_1 = bytes.starts_with(saved_header(1));
  const std::size_t start = saved_header(1).size() + saved_checksum_bytes;
  if ((!is_format_1 && !bytes.starts_with(saved_header(saved_format))) || bytes.size() < start ||
      !bytes.substr(0, start).ends_with(digest(bytes.substr(start))))
    throw InputError("the saved networks are damaged, or need a later version of Spikevote");
  Unpacker unpacker(bytes.substr(start));
  std::string text;
  Files files;
  unpacker(text, files);
  ReadOptions read{.is_stored = true, .is_driven = true};
  for (auto& [name, contents] : files) read.files[usual_input_path(name)] = std::move(contents);
  SavedNetworks saved{parse_study(text, read)};
  unpacker(saved.learning_trials, saved.other_trials, saved.others_in_a_row, saved.changes);
  is_format_1 ? unpack_format_1(unpacker, saved) : unpacker(saved.networks, saved.variables);
  return saved;
}

}  // namespace spikevote
