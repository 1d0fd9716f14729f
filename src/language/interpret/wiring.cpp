#include "language/interpret/wiring.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "language/failure.hpp"
#include "numerics/indices.hpp"
#include "numerics/wiring.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

using numerics::Flaw;
using numerics::Wide;

class Connector {
 public:
  Connector(const World& world, const Statement& connect, bool samples)
      : world_(world),
        connect_(connect),
        samples_(samples),
        rows_(cells_of(&Group::from)),
        columns_(cells_of(&Group::to)),
        condition_(world.program.graph, {connect.condition}),
        numbers_(world.program.graph, {connect.count, connect.slots}) {
    condition_.begin(world);
    numbers_.begin(world);
  }

  Wired run() {
    using enum Rule::Kind;
    const Rule::Kind kind = connect_.rule.kind;
    if (kind == tested) test_pairs();
    if (kind == gaps || kind == one || kind == table) walk_rows();
    if (kind == inputs || kind == outputs) draw_for_each_cell();
    if (kind == pairs) draw_pairs();
    require(made_.count <= numerics::most_synapses || made_.certainty == Wired::Certainty::bound
                ? Flaw::none
                : Flaw::too_many,
            fmt::format("it would have about {}, which take over {}", count_text(made_.count),
                        bytes_text(8 * made_.count)));

    std::vector<Synapse>& all = made_.synapses;
    if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
    for (std::size_t k = 1; k < all.size(); ++k)
      all[k].repeat = all[k].pre == all[k - 1].pre && all[k].post == all[k - 1].post
                          ? all[k - 1].repeat + 1
                          : 0;
    return std::move(made_);
  }

 private:
  /// A sample is large enough once it has so many synapses, or has taken so many tries.
  static constexpr std::size_t enough = 10'000;
  static constexpr std::size_t most_tries = 2'000'000;

  [[nodiscard]] int cells_of(int Group::* end) const {
    return world_.setting->cells(world_.program.groups[world_.program.groups[connect_.group].*end]);
  }
  [[nodiscard]] numerics::Source source(int cell) const {
    return {world_.stream, static_cast<numerics::Word>(connect_.rule.place),
            static_cast<numerics::Word>(cell)};
  }

  void require(Flaw flaw, std::string_view detail = "") const {
    if (flaw != Flaw::none) refuse_wiring(world_.program, connect_.group, flaw, detail);
  }

  /// Returns whether it made any. A sample counts all of a pair's synapses, but needs only a few.
  bool add(Synapse synapse, float copies) {
    ++tries_;
    require(numerics::is_count(copies) ? Flaw::none : Flaw::bad_count);
    made_.count += copies;
    made_.synapses.insert(made_.synapses.end(),
                          static_cast<std::size_t>(samples_ ? std::min(copies, 100.0F) : copies),
                          synapse);
    return copies > 0;
  }
  bool try_pair(Synapse synapse) { return add(synapse, condition_.of(world_, synapse).value(0)); }

  /// Where the points of Roberts' sequences lie. They spread evenly, and follow no stripe or
  /// diagonal.
  static int spread(std::size_t k, Wide turn, std::size_t size) {
    return static_cast<int>(((k + 1) * turn >> 32U) * size >> 32U);
  }

  void scale_up(double tried, double all) {
    made_.certainty = made_.count < 10 ? Wired::Certainty::bound : Wired::Certainty::estimate;
    if (made_.count < 10) made_.count += 3 * std::sqrt(made_.count) + 5;
    made_.count = std::round(made_.count * all / tried);
  }

  void test_pairs() {
    const std::size_t pairs = std::size_t{1} * rows_ * columns_;
    const auto take = [&](std::size_t /*k*/, Synapse pair, auto value) { add(pair, value(0)); };
    if (samples_ && pairs > 50'000) {
      const std::size_t wanted = pairs > 10'000'000 ? enough : 2000;
      for (std::size_t first = 0;
           made_.synapses.size() < wanted && first < std::min(pairs, most_tries); first = tries_) {
        condition_.for_each(
            world_, 4096,
            [&](std::size_t k) {
              return Synapse{spread(first + k, 0xc13fa9a902a6328f, rows_),
                             spread(first + k, 0x91e10da5c79e7b1c, columns_)};
            },
            take);
      }
      if (tries_ < pairs) return scale_up(static_cast<double>(tries_), static_cast<double>(pairs));
      made_ = {};
    }
    condition_.for_each(
        world_, pairs,
        [&](std::size_t k) {
          return Synapse{static_cast<int>(k / columns_), static_cast<int>(k % columns_)};
        },
        take);
  }

  /// Calls action(cell) for all, or for enough of them, evenly spread. Returns how many.
  template <class Action>
  int for_enough_cells(int count, bool wants_all, Action action) {
    int stride = static_cast<int>(0.618 * count) + 1;
    while (std::gcd(stride, count) != 1) ++stride;
    for (int k = 0; k < count; ++k) {
      const bool has_enough =
          (made_.synapses.size() > enough && k >= 256) || tries_ > most_tries / 8;
      if (samples_ && !wants_all && has_enough) return k;
      action(samples_ && !wants_all ? static_cast<int>(Wide{1} * k * stride % count) : k);
    }
    return count;
  }

  void walk_rows() {
    const Rule rule = connect_.rule;
    const int walked = for_enough_cells(rows_, rule.kind == Rule::Kind::table, [&](int pre) {
      const Evaluator& own = numbers_.of(world_, {pre});
      if (rule.kind == Rule::Kind::table) {
        numerics::for_each_edge(world_.setting->edges_of(connect_.group).data(), rows_, pre,
                                [&](int post, int row) { try_pair({pre, post, 0, row}); });
      } else if (rule.kind == Rule::Kind::gaps) {
        require(numerics::draw_gaps(source(pre), columns_, own.value(1), own.value(0),
                                    rule.with_repeats, [&](int post) { try_pair({pre, post}); }));
      } else if (const int post = checked_index(own.value(0), columns_); post != none) {
        try_pair({pre, post});
      }
    });
    if (walked < rows_) scale_up(walked, rows_);
  }

  /// Returns the count, once it is known to be possible but for the `where`.
  [[nodiscard]] float checked_count(float wanted, double choices, const std::string& who) const {
    const float count = numerics::nearest(wanted);
    const std::string asks = fmt::format("{} asks for {:.10g}", who, wanted);
    require(count > numerics::most_synapses ? Flaw::too_many : Flaw::none, asks);
    require(numerics::is_count(count) ? Flaw::none : Flaw::bad_count, asks);
    require(count > choices && !connect_.rule.with_repeats ? Flaw::too_few_cells : Flaw::none,
            fmt::format("{}, and there are {:.0f}", asks, choices));
    return count;
  }

  void draw_for_each_cell() {
    const bool by_target = connect_.rule.kind == Rule::Kind::inputs;
    const int choices = by_target ? rows_ : columns_;
    const auto pair_of = [&](int cell, int other) {
      return by_target ? Synapse{other, cell} : Synapse{cell, other};
    };
    std::vector<float> counts(by_target ? columns_ : rows_);
    numbers_.for_each(
        world_, counts.size(), [&](std::size_t cell) { return pair_of(static_cast<int>(cell), 0); },
        [&](std::size_t cell, Synapse /*pair*/, auto value) {
          const bool is_plain = value(0) >= 0 && value(0) <= static_cast<float>(choices);
          counts[cell] = is_plain ? numerics::nearest(value(0))
                                  : checked_count(value(0), choices, fmt::format("cell {}", cell));
        });
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    require(total > numerics::most_synapses ? Flaw::too_many : Flaw::none,
            fmt::format("they would be {:.0f}", total));

    for_enough_cells(static_cast<int>(counts.size()), total < 200'000, [&](int cell) {
      const std::size_t before = made_.synapses.size();
      const float count = samples_ && connect_.rule.with_repeats
                              ? std::min<float>(counts[cell], enough)
                              : counts[cell];
      const Flaw flaw = numerics::Lottery(source(cell), 1, choices, connect_.rule.with_repeats)
                            .draw_some(count, [&](int /*row*/, int other) {
                              return try_pair(pair_of(cell, other));
                            });
      if (flaw != Flaw::none)
        require(flaw, fmt::format(R"(cell {} asks for {}, and the "where" leaves it {})", cell,
                                  counts[cell], made_.synapses.size() - before));
    });
    made_.count = total;
  }

  void draw_pairs() {
    const float count = checked_count(numbers_.value(0), 1.0 * rows_ * columns_, "it");
    const Flaw flaw = numerics::Lottery(source(0), rows_, columns_, connect_.rule.with_repeats)
                          .draw_some(samples_ ? std::min(count, 2e5F) : count,
                                     [&](int pre, int post) { return try_pair({pre, post}); });
    require(flaw, fmt::format(R"(it asks for {}, and the "where" leaves {})", count,
                              made_.synapses.size()));
    made_.count = count;
  }

  const World& world_;
  const Statement& connect_;
  bool samples_;
  int rows_;
  int columns_;
  Evaluator condition_;
  Evaluator numbers_;
  Wired made_;
  std::size_t tries_ = 0;
};

}  // namespace

Wired wire(const World& world, const Statement& connect, bool samples) {
  return Connector(world, connect, samples).run();
}

}  // namespace spikevote::language
