#pragma once

// A model's networks, driven trial by trial by a program.

#include "language/job.hpp"
#include "run/hardware.hpp"
#include "run/observer.hpp"
#include "support/error.hpp"

namespace spikevote {

/// What to keep of each step of a lone network, in the base units.
struct Watchlist {
  /// Variables, each with its members in ascending order.
  std::vector<std::pair<std::string, std::vector<std::uint32_t>>> values;
  int every = 1;                    ///< So many steps make a row of those.
  std::vector<std::string> spikes;  ///< Variables of cells, listed wherever they aren't 0.
  std::function<void(const language::Steps&)> watch;  ///< Gets them while a trial runs.
};

/// All the networks of a study, which stay in an engine's memory. Arrays have the dimensions
/// (axes…, run, members…), with NaN where a network is smaller than others. One thread may use it
/// at a time.
class Networks {
 public:
  /// Throws InputError if the study has no model, or its networks don't fit in memory together.
  explicit Networks(Study study, const HardwareOptions& options = {}, Watchlist watchlist = {});
  /// Goes on from save(), with the same bits on any back end.
  static Networks restored(std::string_view saved, const HardwareOptions& options = {});
  Networks(Networks&&) noexcept;
  Networks& operator=(Networks&&) noexcept;
  ~Networks();

  /// A variable, constant or parameter, such as "feed.w", in the unit that it was declared in.
  [[nodiscard]] Array get(const std::string& name);

  /// What results.nc calls the dimensions of its members.
  [[nodiscard]] std::vector<std::string> member_dimensions(const std::string& name) const;
  /// The factor that turns values in `unit` into its own. Throws InputError if there is none.
  [[nodiscard]] double scale_from(const std::string& name, const std::string& unit) const;

  /// Sets a `state` or a parameter, in that unit. The values broadcast as in NumPy. If anything is
  /// wrong it throws InputError, and changes nothing.
  void set(const std::string& name, std::span<const double> values,
           std::span<const std::size_t> shape);
  void set(const std::string& name, double value) { set(name, {&value, 1}, {}); }
  void set(const std::string& name, const std::vector<double>& values) {
    set(name, values, std::array{values.size()});
  }

  /// Sets what a lone network's delayed synapses remember of a `state` of cells: a row for each of
  /// the last steps, the oldest first. Before those it was 0.
  void set_past(const std::string& name, const std::string& synapses, std::span<const float> rows);

  /// Runs trials, and gives each measure as (axes…, run, trial). Without `learning` the state still
  /// carries on. If go_on() turns false it throws Interrupted, between two trials.
  std::map<std::string, Array> trial(std::int64_t count = 1, bool learning = true,
                                     const std::function<bool()>& go_on = {});

  /// For each network, why it has failed, or nothing. A failed network runs no more trials, and its
  /// measures are NaN.
  [[nodiscard]] std::vector<std::string> failures() const;
  /// A warning for the networks that have failed since the last call, unless they were abandoned.
  std::vector<std::string> take_warnings();

  [[nodiscard]] std::string save();

  [[nodiscard]] const Study& study() const;
  [[nodiscard]] const Hardware& hardware() const;
  /// The learning trials that these networks have been driven through.
  [[nodiscard]] std::int64_t learning_trials() const;

 private:
  class Driver;
  explicit Networks(std::unique_ptr<Driver> driver);

  std::unique_ptr<Driver> driver_;
};

}  // namespace spikevote
