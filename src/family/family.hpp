#pragma once

// A model family is all that the runner, the store, the results and the figures know of a model.

#include <functional>

#include "family/engine.hpp"
#include "family/key.hpp"
#include "family/recording.hpp"
#include "family/survey.hpp"

namespace spikevote {

/// The contents of the files that path keys name, by the names that those keys hold.
using Files = std::map<std::string, std::string>;

/// Consecutive blocks under the same parameters. Without [[phase]] tables a study has one.
struct Phase {
  Values parameters;
  int blocks = 0;
};

/// The phase whose parameters this block's test and learning use.
std::size_t phase_index(const std::vector<Phase>& phases, int block);
inline const Phase& phase_of(const std::vector<Phase>& phases, int block) {
  return phases[phase_index(phases, block)];
}

struct PhaseOutline {
  /// NaN if it isn't among the facts.
  [[nodiscard]] double fact(const std::string& name) const;

  std::int64_t learning_trials = 0;
  std::int64_t test_trials = 0;
  double trial_work = 0;   ///< A rough measure of one trial's cost, in cell steps.
  double trial_steps = 0;  ///< If they vary, a guess.
  std::vector<std::string> measures;
  /// What figures may use, such as "chance reward".
  std::map<std::string, double> facts;
};

/// A firing rate that deserves a warning outside its bounds.
struct RateWatch {
  std::string measure;  ///< In a history. It need not be among the survey's.
  std::string cells;    ///< Such as "the cells of hidden".
  double saturation_hz = 0;
  double silence_hz = 0;
};

/// Something that should happen in at least one network of a study, such as a spike.
struct SignOfLife {
  std::vector<std::string> measures;  ///< In a history. It has happened if any is above 0.
  std::string warning;
};

/// Something that is allowed, but seldom meant.
struct Doubt {
  std::string key;  ///< The key at fault, if there is one. It gets one warning in a study.
  std::string text;
  /// It would give a wrong answer, so the study can't run. What it has stored can still be read.
  bool is_objection = false;
};

/// What a key's value can change.
enum class Effect : std::uint8_t { none, constants, first_values, any };

/// A network's groups, for a drawing.
struct Circuit {
  struct Population {
    std::string name;
    double cells;
  };
  struct Synapses {
    std::string name;
    std::size_t from;
    std::size_t to;
    double count;
    bool plastic;
    const char* qualifier = "";  ///< Such as "about ", if the count is an estimate.
  };

  std::vector<Population> populations;
  std::vector<Synapses> synapses;
};

/// A sweep point whose values have been checked.
class Point {
 public:
  Point() = default;
  Point(const Point&) = delete;
  Point& operator=(const Point&) = delete;
  virtual ~Point() = default;

  [[nodiscard]] const PhaseOutline& outline_at(int block) const {
    return outlines[phase_index(phases, block)];
  }
  /// The trials before a position, and their work.
  [[nodiscard]] std::pair<double, double> effort_before(Position position) const;

  [[nodiscard]] std::int64_t learning_trials_before(int block) const;

  [[nodiscard]] virtual Circuit circuit() const = 0;
  [[nodiscard]] virtual std::vector<Recordable> recordables() const = 0;
  [[nodiscard]] virtual Effect effect_of(std::string_view key) const = 0;
  /// What another point must share with this one to take over its states. It is stored.
  [[nodiscard]] virtual std::string state_sizes() const = 0;
  /// What keeps this point from taking over the states of one with these sizes. Empty if nothing.
  [[nodiscard]] virtual std::string misfit(const std::string& other_sizes) const {
    return other_sizes == state_sizes() ? "" : "has other sizes";
  }
  /// Sentences on its numerical methods, for a report.
  [[nodiscard]] virtual std::string methods() const { return ""; }
  /// The trials that are run again to be watched, after this block's test.
  [[nodiscard]] virtual std::int64_t traced_trials(int /*block*/) const { return 0; }
  /// A network's record: null if it has none, or had overflowed by then.
  [[nodiscard]] virtual std::optional<Array> record(const History& history, std::uint32_t run,
                                                    const std::string& name, int block) const;
  /// The state that starts from a matrix of weights. Throws InputError if they don't suit.
  [[nodiscard]] virtual State state_with(const Array& weights) const = 0;

  std::vector<Phase> phases;
  std::vector<PhaseOutline> outlines;  ///< For each phase.
  std::string sizes;                   ///< For people.
  std::string shape;                   ///< All else that decides its memory.
  std::string program_name;            ///< Only points that have the same can share a batch.
  bool learns = true;                  ///< Whether anything in it looks like learning.
  double state_bytes = 0;
  double dt_ms = 0;
  double first_step_ms = 0;  ///< The time that step 0's values belong to.
  Recording recording;
  std::vector<RateWatch> watches;
  std::vector<SignOfLife> signs_of_life;
  std::vector<Doubt> doubts;
};

/// Gathers what a study's points measure and record.
class Surveyor {
 public:
  Surveyor() = default;
  Surveyor(const Surveyor&) = delete;
  Surveyor& operator=(const Surveyor&) = delete;
  virtual ~Surveyor() = default;

  /// Throws KeyError if the point doesn't go with those before it.
  virtual void add(const Point& point) = 0;
  virtual void finish(Survey& survey) = 0;
};

/// A study has its own object, which may remember what it has read from the study's files.
class Family {
 public:
  Family() = default;
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  virtual ~Family() = default;

  /// The keys of a network, which can be swept.
  [[nodiscard]] virtual std::shared_ptr<const KeyTable> keys() const = 0;
  /// Its own keys for a whole study: `numerics.*` and `record.*`.
  [[nodiscard]] virtual std::vector<Key> settings_keys() const = 0;

  /// Throws KeyError if the values don't fit together.
  [[nodiscard]] virtual std::shared_ptr<const Point> point(std::vector<Phase> phases,
                                                           const Values& settings,
                                                           const Files& files) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Surveyor> surveyor(const Values& settings) const = 0;
  /// Calls state(name, value) with all that decides a phase's results.
  virtual void identify(const Values& parameters, const Files& files,
                        const std::function<void(std::string_view, const Value&)>& state) const = 0;

  /// What to install before a back end can run these models. Empty if it can.
  [[nodiscard]] virtual std::string lacks(std::string_view /*backend*/) const { return ""; }
  [[nodiscard]] virtual std::unique_ptr<Engine> engine(const EngineOptions& options) const = 0;
};

/// The keys that every family has. Tests have at least `fewest_test_trials`.
std::vector<Key> protocol_keys(int fewest_test_trials);
Key numerics_version_key(int version);

}  // namespace spikevote
