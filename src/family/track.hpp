#pragma once

// What `record.final`, `by_block` and their like keep, for either kind of model.

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace spikevote {

enum class Cadence : std::uint8_t { final, by_block, by_trial, by_step, by_test_trial, spikes };
inline constexpr std::array cadences{Cadence::final,   Cadence::by_block,      Cadence::by_trial,
                                     Cadence::by_step, Cadence::by_test_trial, Cadence::spikes};
/// Such as "by_block".
std::string name_of(Cadence cadence);

/// A variable, a constant or a measure that a model offers.
struct Recordable {
  enum class Kind : std::uint8_t {
    measure,
    shared,
    cells,
    spikes,
    dense,   ///< Synapses, as a matrix [post][pre].
    sparse,  ///< Synapses, as a list whose length differs from run to run.
    ends,    ///< The pre- or postsynaptic cell of each of those.
  };
  struct Members {
    std::string dimension;
    std::size_t size;                                       ///< Of a list, a guess.
    std::shared_ptr<const std::vector<std::string>> names;  ///< If the cells have any.
  };

  [[nodiscard]] bool is_list() const { return kind >= Kind::sparse; }
  [[nodiscard]] std::string group() const { return name.substr(0, name.find('.')); }

  std::string name;  ///< Such as "feed.w".
  std::string unit;
  std::string meaning;
  Kind kind;
  std::vector<Members> members;
  int source;  ///< What its family knows it by.
  std::vector<Cadence> offered{Cadence::final, Cadence::by_block, Cadence::by_trial,
                               Cadence::by_step};
  /// Figures take this unit in place of `unit`, unless it is empty. They multiply by the factor.
  std::string shown_unit;
  float shown_factor = 1;
};

/// Throws InputError, with the nearest name, if none has this one.
const Recordable& recordable_named(const std::vector<Recordable>& all, const std::string& name);

/// A recordable that a study keeps: a row of its members, again and again. A list of spikes has a
/// row for each spike instead, with its step and its cell.
struct Track : Recordable {
  /// Such as "feed_w_by_block".
  [[nodiscard]] std::string stored_name() const;
  /// For a list of spikes, what results.nc calls its dimension and then its variables.
  [[nodiscard]] std::vector<std::string> spike_names() const;
  /// The cells that it keeps along one of its dimensions.
  [[nodiscard]] std::vector<std::int64_t> kept(std::size_t dimension) const;
  [[nodiscard]] std::vector<std::size_t> shape() const;
  [[nodiscard]] double width() const;
  /// The member that each value of a row is, where engines number dense synapses by [pre][post].
  /// Empty for a list, which is kept whole.
  [[nodiscard]] std::vector<std::uint32_t> picks() const;
  /// A row, from all the members in that order.
  [[nodiscard]] std::vector<float> row_of(std::vector<float> all) const;

  Cadence cadence = Cadence::final;
  std::vector<std::int64_t> cells;  ///< In ascending order. Empty for all.
};

}  // namespace spikevote
