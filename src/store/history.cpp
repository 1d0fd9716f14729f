#include "store/history.hpp"

#include "store/archive.hpp"

namespace spikevote {

// These lists are the stored format. A change to them needs a new part_format, and a way to read
// the old one.

template <class Archive, MaybeConst<Array> T>
void fields(Archive& archive, T& array) {
  archive(array.shape, array.values);
}

namespace {

template <class Archive, MaybeConst<History> T>
void all_but_state(Archive& archive, T& history) {
  archive(history.position.block, history.position.step, history.position.done, history.test_trial,
          history.learning_trial, history.failed_block, history.backend, history.measures,
          history.sums, history.records);
}

/// Format 1 knew only the built-in model, whose state it listed field by field.
State state_of_format_1(Unpacker& unpacker) {
  std::uint64_t updates = 0;
  float mean_reward = 0;
  float weight_min_mv = 0;
  float weight_max_mv = 0;
  std::uint32_t non_finite = 0;
  State state;
  unpacker(updates, mean_reward, weight_min_mv, weight_max_mv, non_finite, state.floats["weights"],
           state.doubles["precise weights"]);
  state.doubles["learning"] = {static_cast<double>(updates), mean_reward, weight_min_mv,
                               weight_max_mv, static_cast<double>(non_finite)};
  return state.floats["weights"].empty() ? State() : state;
}

}  // namespace

std::string serialise(const History& history) {
  Packer packer;
  all_but_state(packer, history);
  packer(history.state.floats, history.state.doubles, history.failure);
  return std::move(packer.bytes);
}

History deserialise(std::string_view bytes, std::uint32_t format) {
  History history;
  Unpacker unpacker(bytes);
  all_but_state(unpacker, history);
  if (format == 1) {
    history.state = state_of_format_1(unpacker);
  } else {
    unpacker(history.state.floats, history.state.doubles);
  }
  if (format > 2) unpacker(history.failure);
  return history;
}

}  // namespace spikevote
