#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace spikevote::compile {

/// The machine that code is generated for.
struct Target {
  auto operator<=>(const Target&) const = default;

  bool gpu = false;
  int width = 32;                ///< Members that a warp or a SIMD vector takes at once.
  std::size_t shared_bytes = 0;  ///< The most that a block can have.
  int cores = 1;                 ///< A GPU's multiprocessors, or a CPU's threads.
  int cluster = 0;               ///< The most blocks that share a barrier in hardware.
};

/// Those who run one network together. The choice changes no bit.
///
/// A block is a GPU's block of threads, or one thread of a CPU with its SIMD lanes. In a team of
/// several, each block owns a share of every population.
struct Team {
  enum class Kind : std::uint8_t { lane, blocks };

  [[nodiscard]] bool is_lane() const { return kind == Kind::lane; }
  [[nodiscard]] int warps() const { return threads < 32 ? 1 : threads / 32; }

  Kind kind = Kind::blocks;
  int blocks = 1;
  int threads = 1;         ///< Of a block. Lanes are launched in blocks too.
  bool roomy = false;      ///< Each block has a multiprocessor to itself.
  bool has_crews = false;  ///< Its loops over sparse events run side by side, on a few warps each.
};

/// What an engine knows of the work that it will be given.
struct Demand {
  static constexpr int any_team = 0;
  static constexpr int one_lane = -1;

  auto operator<=>(const Demand&) const = default;

  std::size_t networks = SIZE_MAX;
  std::size_t runs = SIZE_MAX;  ///< Networks with the same parameters.
  int team = any_team;  ///< Or a number of blocks. It is a wish, which a model may rule out.
};

/// The optimisations. None changes a bit, and the tests switch each off to show it.
struct Options {
  auto operator<=>(const Options&) const = default;

  bool drop_dead = true;
  bool hoist = true;
  bool follow_events = true;
  bool defer = true;
  bool skip = true;
  bool fuse = true;
  bool mask = true;
  bool read_in_place = true;
  bool send_ahead = true;
};

/// What a piece of generated code does to a network.
enum class Purpose : std::uint8_t {
  make,
  learn,
  test,
  act,  ///< A trial without learning, whose changes stay.
  // These hand the steps of their one trial to the host.
  watch_learning,
  watch_test,
};

inline constexpr std::size_t purposes = 6;

inline bool learns(Purpose purpose) {
  return purpose == Purpose::learn || purpose == Purpose::watch_learning;
}

inline bool watches(Purpose purpose) { return purpose >= Purpose::watch_learning; }
inline bool discards(Purpose purpose) {
  return purpose == Purpose::test || purpose == Purpose::watch_test;
}

}  // namespace spikevote::compile
