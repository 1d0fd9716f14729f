#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "family/history.hpp"
#include "support/allowance.hpp"

namespace spikevote {

class Point;

/// One run of one sweep point.
struct Network {
  std::shared_ptr<const Point> point;
  std::uint32_t run = 0;
  History history;
  /// Moves whole pages out of a series, to the store, and the rest too if nothing is to follow.
  std::function<void(const std::string& name, Array& series, bool is_complete)> take_pages;
  /// A mistake that shows only while running fails this network, and doesn't stop the run.
  bool fails_alone = false;
};

/// One network of a batch can't go on, and the run stops.
struct NetworkError : std::runtime_error {
  NetworkError(std::size_t index, const std::string& cause)
      : runtime_error(cause), network(index) {}

  std::size_t network;
};

/// Asks a cohort for the next trials from its position. `network` is its first.
struct Order {
  /// Whether these trials end the test, the traces or the learning block.
  [[nodiscard]] bool ends_step() const { return trials == left; }

  std::size_t network = 0;
  std::int64_t left = 0;    ///< In this step of the protocol.
  std::int64_t trials = 0;  ///< The engine may lower it, but not to 0.
  std::int64_t steps = 0;   ///< A model's engine reports the time steps that they took.
};

/// Networks whose states an engine holds in its memory.
///
/// A cohort is some neighbours that go through the protocol together, so that the host need not
/// visit each of a million networks for every order. Between calls of settle(), only the first has
/// a position that is up to date.
class Batch {
 public:
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  /// Runs the orders, at most one for each cohort, and adds the measures and records to the
  /// histories. The caller moves their positions on.
  virtual void advance(std::span<Order> orders) = 0;
  /// The size of the cohort that begins with this network.
  [[nodiscard]] virtual std::size_t cohort_size(std::size_t /*first*/) const { return 1; }

  /// Brings all of that cohort's histories up to date, but for their states.
  virtual void settle(std::size_t /*first*/) {}

  [[nodiscard]] virtual State state(std::size_t network) = 0;
};

/// Bytes of an engine's memory.
struct Footprint {
  std::size_t network = 0;  ///< For each network of a batch.
  std::size_t scratch = 0;  ///< For each network that is running.
};

struct EngineOptions {
  std::string backend;  ///< "cuda", "cpu" or "reference".
  int threads = 0;      ///< On the CPU. 0 for every core.
  int device = 0;
  int sharers = 1;  ///< The number of engines that share the device's memory.
  bool fast_math = false;
  /// Acts as if a multiprocessor had only this much shared memory. 0 for no cap.
  std::size_t shared_memory_cap = 0;
  std::size_t networks = SIZE_MAX;  ///< The most that it will be given.
  std::size_t runs = SIZE_MAX;      ///< Of those, how many have the same parameters.
  int team = 0;  ///< For a model: the blocks or threads of each network, -1 for a lane, 0 for any.
};

/// An engine and its batches belong to one thread at a time.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string backend() const = 0;
  /// The hardware, for people.
  [[nodiscard]] virtual std::string description() const = 0;
  /// What it had to do without.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
  /// The bytes that batches may take.
  [[nodiscard]] virtual std::size_t capacity() const = 0;
  [[nodiscard]] virtual Footprint footprint(const Point& point) const = 0;
  /// The number of such networks that keeps the hardware busy.
  [[nodiscard]] virtual std::size_t full_batch(const Point& point) const = 0;

  /// Gets ready for networks of these sizes, which load() would otherwise do.
  virtual void prepare(const Point& /*point*/) {}
  /// Takes the states out of the histories. The networks must outlive the batch.
  [[nodiscard]] virtual std::unique_ptr<Batch> load(std::span<Network> networks) = 0;
};

}  // namespace spikevote
