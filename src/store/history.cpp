#include "store/history.hpp"

#include "store/archive.hpp"

namespace spikevote {

// These lists are the stored format. A change to them needs a new part_format, and a way to read
// the old one.

template <class Archive, MaybeConst<Array> T>
void fields(Archive& archive, T& array) {
  archive(array.shape, array.values);
}

template <class Archive, MaybeConst<History> T>
void fields(Archive& archive, T& history) {
  auto& memory = history.state.memory;
  archive(history.position.block, history.position.step, history.position.done, history.test_trial,
          history.learning_trial, history.non_finite_block, history.backend, history.measures,
          history.sums, history.records, memory.updates, memory.mean_reward, memory.weight_min_mv,
          memory.weight_max_mv, memory.non_finite, history.state.weights_mv,
          history.state.precise_weights_mv);
}

std::string serialise(const History& history) {
  Packer packer;
  packer(history);
  return std::move(packer.bytes);
}

History deserialise(std::string_view bytes) {
  History history;
  Unpacker{bytes}(history);
  return history;
}

}  // namespace spikevote
