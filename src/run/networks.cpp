#include "run/networks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "language/failure.hpp"
#include "language/family.hpp"
#include "language/state.hpp"
#include "language/structure.hpp"
#include "language/tracks.hpp"
#include "run/saved_networks.hpp"
#include "run/start.hpp"
#include "study/model.hpp"
#include "support/broadcast.hpp"
#include "support/text.hpp"

namespace spikevote {
namespace {

using language::Job;
using language::ModelPoint;
using Lifetime = language::Variable::Kind;
using Rows = SavedNetworks::Rows;

Study checked_for_driving(Study study, const HardwareOptions& options) {
  if (study.model.empty()) {
    throw InputError(
        "only a model's networks can be driven. experiments/gallery/vote.model is the built-in "
        "model "
        "as one");
  }
  choose_numerics(study, options);
  return study;
}

void check_no_objection(const Point& point) {
  const auto objection = std::ranges::find_if(point.doubts, &Doubt::is_objection);
  if (objection != point.doubts.end()) throw InputError(objection->text);
}

/// Where a network's members lie in an array that has room for the largest network's.
struct Placing {
  Placing(const Recordable& what, std::size_t members, std::size_t columns)
      : posts(what.kind == Recordable::Kind::dense ? what.members[0].size : members + 1),
        stride(what.kind == Recordable::Kind::dense ? columns : 1) {}
  [[nodiscard]] std::size_t operator()(std::size_t member) const {
    return member % posts * stride + member / posts;
  }

  std::size_t posts;
  std::size_t stride;
};

}  // namespace

class Networks::Driver {
 public:
  Driver(Study wanted, const HardwareOptions& options, Watchlist watchlist = {})
      : study(checked_for_driving(std::move(wanted), options)),
        hardware(study, options),
        family_(model_of(study)),
        program_(program_of(study)),
        watchlist_(std::move(watchlist)) {
    if (watchlist_.watch && study.networks() > 1)
      throw InputError("only a lone network can be watched");
    const language::ModelEngine& engine = own_engine();
    double bytes = 0;
    for (std::size_t k = 0; k < study.points(); ++k) {
      const auto& point = points_.emplace_back(driven_point(study.phases(k)));
      if (point->program_name != points_.front()->program_name)
        throw InputError("networks that are driven together must be made of the same parts");
      recordables_.push_back(point->recordables());
      bytes += static_cast<double>(engine.footprint(*point).network) * study.settings.runs();
      if (bytes > static_cast<double>(engine.capacity())) {
        throw InputError(fmt::format("these networks need over {} together, but {} has {} to give",
                                     bytes_text(bytes), hardware.description(),
                                     bytes_text(static_cast<double>(engine.capacity()))));
      }
      networks_.insert(networks_.end(), study.settings.runs(), {{}, point});
    }
    for (const Axis& axis : study.axes) shape_.push_back(axis.conditions.size());
    shape_.push_back(study.settings.runs());
  }

  void take_start() {
    const Start start(study, {});
    start.check_complete();
    make([&](std::size_t k) {
      return start.has_weights() &&
             language::has_old_wiring(start.history(k / shape_.back(), k % shape_.back()).state);
    });
    for (std::size_t k = 0; k < networks_.size() && start.has_weights(); ++k) {
      const History history = start.history(k / shape_.back(), k % shape_.back());
      if (history.has_failed()) {
        fail(k, history.failure.empty() ? "it had failed before the start" : history.failure);
      } else {
        language::restore(*networks_[k].point->program, (*simulations_)[k], history.state);
      }
      networks_[k].learned_before = history.learning_trial;
      networks_[k].tested_before = history.test_trial;
    }
  }

  Array get(const std::string& name) {
    if (is_parameter(name)) {
      Array values{shape_, {}};
      for (const Driven& network : networks_) {
        const Value& value = network.point->phases[network.phase].parameters[name];
        values.values.push_back(std::holds_alternative<double>(value)
                                    ? static_cast<float>(std::get<double>(value))
                                    : static_cast<float>(std::get<std::int64_t>(value)));
      }
      return values;
    }
    const std::size_t index = index_of(name);
    const Recordable& what = recordables_[0][index];
    Rows rows = what.kind == Recordable::Kind::ends ? Rows() : simulations_->read_all(what.source);
    while (rows.size() < networks_.size())
      rows.push_back(language::read_members(what, (*simulations_)[rows.size()]));
    const auto [shape, width] = shape_of(index, rows);
    Array array{shape, std::vector(rows.size() * width, std::nanf(""))};
    if (what.kind != Recordable::Kind::ends && learning_trials + other_trials_ == 0 &&
        program_.variables[what.source].kind == Lifetime::trial_state)
      return array;
    const language::Unit unit = what.kind == Recordable::Kind::ends
                                    ? language::Unit()
                                    : program_.variables[what.source].unit;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const Placing place(recordables_[k / shape_.back()][index], rows[k].size(), shape.back());
      for (std::size_t member = 0; member < rows[k].size(); ++member)
        array.values[k * width + place(member)] =
            static_cast<float>(unit.shown(rows[k][member])) + 0.0F;
    }
    return array;
  }

  void set(const std::string& name, std::span<const double> values,
           std::span<const std::size_t> given) {
    if (is_parameter(name)) {
      if (std::ranges::find(program_.parameters, name, &language::Parameter::key)->use ==
          language::KeyUse::first_values) {
        throw InputError(fmt::format(
            "\"{}\" only gives first values, which the networks already have. Set the state "
            "itself, or give the key when the networks are made",
            name));
      }
      const Broadcast source(name, values, given, shape_);
      std::vector<double> each;
      for (std::size_t k = 0; k < networks_.size(); ++k) each.push_back(source[k]);
      return set_parameter(name, std::move(each));
    }
    const std::size_t index = index_of(name);
    const Recordable& what = recordables_[0][index];
    if (what.kind == Recordable::Kind::ends ||
        program_.variables[what.source].kind != Lifetime::state) {
      throw InputError(
          fmt::format("\"{}\" can't be set: only a state or a parameter can. A trial state is "
                      "reset by each trial",
                      name));
    }
    const language::Variable& variable = program_.variables[what.source];
    const bool converts = variable.unit.decade != 0;
    Rows rows =
        what.is_list() || converts ? simulations_->read_all(what.source) : Rows(networks_.size());
    const auto [shape, width] = shape_of(index, rows);
    const Broadcast source(name, values, given, shape);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const std::size_t point = k / shape_.back();
      if (!what.is_list())
        rows[k].resize(static_cast<std::size_t>(points_[point]->floats_of(what.source)));
      const Placing place(recordables_[point][index], rows[k].size(), shape.back());
      for (std::size_t member = 0; member < rows[k].size(); ++member) {
        const double given_value = source[k * width + place(member)];
        // What get() gave goes back with the bits that it had.
        if (converts && given_value == static_cast<float>(variable.unit.shown(rows[k][member])))
          continue;
        const double value = variable.unit.held(given_value);
        if (!(std::abs(value) < 3.4e38))
          throw InputError(
              fmt::format("\"{}\" must be finite as a float32, not {}", name, given_value));
        rows[k][member] = std::abs(value) < 0x1p-126 ? 0 : static_cast<float>(value);
      }
    }
    simulations_->write_all(what.source, rows);
    if (variable.carry == language::none) return;
    Rows carries = simulations_->read_all(variable.carry);
    for (std::vector<float>& row : carries) std::ranges::fill(row, 0);
    simulations_->write_all(variable.carry, carries);
  }

  void set_past(const std::string& name, const std::string& synapses, std::span<const float> rows) {
    language::set_past(*points_[0]->program, (*simulations_)[0],
                       recordables_[0][index_of(name)].source, synapses, rows);
  }

  std::map<std::string, Array> trial(std::int64_t count, bool learning,
                                     const std::function<bool()>& go_on) {
    const auto floats =
        static_cast<double>(networks_.size() * (1 + program_.results.size())) * count;
    if (count < 1 || 4 * floats > static_cast<double>(host_memory()))
      throw InputError(fmt::format(
          "the count must be 1 or more, and its measures must fit in memory, not {}", count));
    if (!study.objection.empty()) {
      for (const auto& point : points_) check_no_objection(*point);
    }
    Rows logs(program_.results.size() * networks_.size());
    for (std::int64_t done = 0; done < count;) {
      if (done > 0 && go_on && !go_on()) throw Interrupted();
      const std::int64_t trials = std::min(count - done, at_once_);
      const auto began = std::chrono::steady_clock::now();
      const std::int64_t run = run_trials(trials, learning, logs);
      const auto took = std::chrono::steady_clock::now() - began;
      if (took > std::chrono::milliseconds(300)) at_once_ = (run + 1) / 2;
      if (took < std::chrono::milliseconds(60) && run == at_once_) at_once_ *= 4;
      done += run;
    }
    std::map<std::string, Array> measures;
    for (std::size_t result = 0; result < program_.results.size(); ++result) {
      if (program_.results[result].rate_of != language::none) continue;
      Array& array = measures[program_.results[result].name] = {shape_, {}};
      array.shape.push_back(count);
      for (const auto& log : std::span(logs).subspan(result * networks_.size(), networks_.size()))
        array.values.insert(array.values.end(), log.begin(), log.end());
    }
    return measures;
  }

  std::string save() {
    SavedNetworks saved{study,         learning_trials,
                        other_trials_, others_in_a_row_,
                        changes_,      {networks_.begin(), networks_.end()}};
    for_each_variable([&](int variable) {
      saved.variables[program_.name_of(variable)] = simulations_->read_all(variable);
    });
    for (const bool is_old : old_wiring_)
      saved.variables[old_wiring_name].emplace_back(is_old ? 1 : 0, 1);
    return saved.bytes();
  }

  void restore(SavedNetworks saved) {
    const auto marks = saved.variables.extract(old_wiring_name);
    make([&](std::size_t k) { return !marks || !marks.mapped().at(k).empty(); });
    learning_trials = saved.learning_trials;
    other_trials_ = saved.other_trials;
    others_in_a_row_ = saved.others_in_a_row;
    for (std::size_t k = 0; k < networks_.size(); ++k)
      networks_[k] = {saved.networks[k], networks_[k].point};
    for (auto& [name, values] : saved.changes) set_parameter(name, std::move(values));
    apply_settings();
    if (!study.has_earlier_numerics()) {
      return for_each_variable([&](int variable) {
        simulations_->write_all(variable, saved.variables.at(program_.name_of(variable)));
      });
    }
    for (std::size_t k = 0; k < networks_.size(); ++k) {
      State state;
      for (auto& [name, rows] : saved.variables) state.floats[name] = std::move(rows[k]);
      language::restore(*networks_[k].point->program, (*simulations_)[k], state);
    }
  }

  [[nodiscard]] std::vector<std::string> member_dimensions(const std::string& name) const {
    if (is_parameter(name)) return {};
    std::vector<std::string> names;
    for (const auto& members : recordables_[0][index_of(name)].members)
      names.push_back(members.dimension);
    return names;
  }

  [[nodiscard]] double scale_from(const std::string& name, const std::string& unit) const {
    language::Unit own;
    if (is_parameter(name)) {
      own = std::ranges::find(program_.parameters, name, &language::Parameter::key)->unit;
    } else if (const Recordable& what = recordables_[0][index_of(name)];
               what.kind != Recordable::Kind::ends) {
      own = program_.variables[what.source].unit;
    }
    if (unit == own.name) return 1;
    if (unit == own.dimensions.unit()) return own.shown(1);
    const language::Unit* given = language::find_unit(unit);
    if (given != nullptr && given->dimensions == own.dimensions) return own.shown(given->held(1));
    throw InputError(fmt::format(R"("{}" takes {}, but the values are in "{}")", name,
                                 own.dimensions.text(), unit));
  }

  [[nodiscard]] std::vector<std::string> failures() const {
    std::vector<std::string> all;
    for (const Driven& network : networks_) all.push_back(network.failure);
    return all;
  }

  std::vector<std::string> take_warnings() {
    const std::vector<std::size_t> failed = std::exchange(newly_failed_, {});
    if (failed.empty()) return {};
    return {fmt::format("{} failed, first {}", counted(failed.size(), "network"),
                        in_network(failed[0], networks_[failed[0]].failure))};
  }

  Study study;
  Hardware hardware;
  std::int64_t learning_trials = 0;

 private:
  struct Driven : SavedNetworks::Progress {
    std::shared_ptr<const ModelPoint> point;  ///< With the parameters that it has now.
  };

  /// Among the saved variables. Networks that were saved without it all have the old wiring.
  static constexpr const char* old_wiring_name = "has old wiring";

  [[nodiscard]] language::ModelEngine& own_engine() const {
    return dynamic_cast<language::ModelEngine&>(*hardware.engines().front());
  }

  void make(const std::function<bool(std::size_t network)>& has_old_wiring) {
    std::vector<language::Blueprint> blueprints;
    for (std::size_t k = 0; k < networks_.size(); ++k) {
      const ModelPoint* point = networks_[k].point.get();
      old_wiring_.push_back(has_old_wiring(k));
      blueprints.push_back({point, point->settings.data(),
                            static_cast<std::uint32_t>(k % shape_.back()), old_wiring_.back()});
    }
    simulations_ = own_engine().make(blueprints);
    // No thread may still be compiling when the caller forks.
    for (const auto& point : points_) own_engine().prepare(*point);
  }

  [[nodiscard]] std::shared_ptr<const ModelPoint> driven_point(std::vector<Phase> phases) const {
    const auto point = family_.plain_point(std::move(phases), study.files, true);
    if (!watchlist_.watch) return point;
    const std::vector<Recordable> all = point->recordables();
    point->watched.every = watchlist_.every;
    point->recording.steps_are_learning = point->recording.has_every_trial =
        !watchlist_.values.empty() || !watchlist_.spikes.empty();
    for (const auto& [name, members] : watchlist_.values)
      point->watched.values.push_back({recordable_named(all, name).source, members});
    for (const std::string& name : watchlist_.spikes)
      point->watched.spikes.push_back(recordable_named(all, name).source);
    return point;
  }

  [[nodiscard]] std::string in_network(std::size_t network, const std::string& message) const {
    return study.in_network(network / shape_.back(), network % shape_.back(), message);
  }

  void fail(std::size_t network, const std::string& cause) {
    networks_[network].failure = cause;
    if (cause != History::abandoned) newly_failed_.push_back(network);
  }

  [[nodiscard]] bool is_parameter(const std::string& name) const {
    return std::ranges::count(program_.parameters, name, &language::Parameter::key) > 0 &&
           study.keys().find(name) != nullptr;
  }

  [[nodiscard]] std::size_t index_of(const std::string& name) const {
    if (study.keys().find(name) != nullptr)
      throw InputError(fmt::format("\"{}\" is fixed when the networks are made", name));
    const Recordable& what = recordable_named(recordables_[0], name);
    if (what.kind == Recordable::Kind::measure)
      throw InputError(fmt::format("\"{}\" is a measure, which trial() returns", name));
    if (what.offered.front() == Cadence::by_step)
      throw InputError(fmt::format(R"("{}" is a let, which lasts only for a step)", name));
    return &what - recordables_[0].data();
  }

  /// A variable's whole shape, and the values that each network has in it.
  [[nodiscard]] std::pair<std::vector<std::size_t>, std::size_t> shape_of(std::size_t index,
                                                                          const Rows& rows) const {
    std::vector<std::size_t> shape = shape_;
    std::size_t width = 1;
    for (std::size_t k = 0; k < recordables_[0][index].members.size(); ++k) {
      std::size_t size = 0;
      for (const auto& own : recordables_) size = std::max(size, own[index].members[k].size);
      if (recordables_[0][index].is_list())
        size = std::ranges::max_element(rows, {}, &std::vector<float>::size)->size();
      width *= shape.emplace_back(size);
    }
    return {shape, width};
  }

  template <class Action>
  void for_each_variable(Action action) const {
    for (int variable = 0; variable < std::ssize(program_.variables); ++variable) {
      const Lifetime kind = program_.variables[variable].kind;
      if (kind == Lifetime::state || kind == Lifetime::trial_state) action(variable);
    }
  }

  void set_parameter(const std::string& name, std::vector<double> values) {
    if (name == "trial.dt_ms" ||
        std::ranges::count(language::structural_keys(program_), name) > 0) {
      throw InputError(
          fmt::format("\"{}\" is fixed when the networks are made, since their sizes, synapses or "
                      "steps depend on it",
                      name));
    }
    std::map<std::pair<const ModelPoint*, double>, std::shared_ptr<const ModelPoint>> made;
    std::vector<Driven> changed = networks_;
    for (std::size_t k = 0; k < changed.size(); ++k) {
      checked(study.keys().known(name), values[k]);
      auto& point = made[{changed[k].point.get(), values[k]}];
      if (!point) {
        std::vector<Phase> phases = changed[k].point->phases;
        for (Phase& phase : phases) phase.parameters.set(name, values[k]);
        point = driven_point(std::move(phases));
        if (study.objection.empty()) check_no_objection(*point);
      }
      changed[k].point = point;
    }
    networks_.swap(changed);  // The engine needs the old settings until it has the new.
    apply_settings();
    changes_[name] = std::move(values);
  }

  void apply_settings() {
    std::vector<Job> jobs;
    for (const Driven& network : networks_)
      jobs.push_back({jobs.size(), &network.point->settings[network.phase]});
    simulations_->run(jobs);
  }

  /// Moves a network to the phase of its next trial, and gives the learning trials left in that.
  std::int64_t enter_phase(Driven& network) const {
    const ModelPoint& point = *network.point;
    std::int64_t end = 0;
    for (network.phase = 0; network.phase + 1 < point.phases.size(); ++network.phase) {
      end += point.phases[network.phase].blocks * point.outlines[network.phase].learning_trials;
      if (learning_trials < end) return end - learning_trials;
    }
    return INT64_MAX;
  }

  /// Runs at most so many, since a phase may end first. Returns how many.
  std::int64_t run_trials(std::int64_t trials, bool learning, Rows& logs) {
    if (watchlist_.watch) trials = 1;
    for (Driven& network : networks_) trials = std::min(trials, enter_phase(network));
    std::vector<Job> jobs;
    for (const Driven& network : networks_) {
      const bool goes_on = network.failure.empty();
      const std::uint64_t learned = network.learned_before + learning_trials;
      jobs.push_back({.network = jobs.size(),
                      .setting = &network.point->settings[network.phase],
                      .learning = learning,
                      .first_trial = learning ? learned : network.tested_before + other_trials_,
                      .first_number = learning ? learned : others_in_a_row_,
                      .trials = goes_on ? static_cast<int>(trials) : 0});
      if (network.point->watched.empty()) continue;
      jobs.back().watched = &network.point->watched;
      jobs.back().watch = watchlist_.watch;
    }
    simulations_->run(jobs);
    (learning ? learning_trials : other_trials_) += trials;
    others_in_a_row_ = learning ? 0 : others_in_a_row_ + trials;
    for (Job& job : jobs) {
      if (const auto failure = language::failure_of(program_, *job.setting, job.outcome())) {
        if (failure->kind != language::Failure::Kind::network)
          throw std::runtime_error(in_network(job.network, failure->cause));
        fail(job.network, failure->cause);
      }
      job.troubles[job.network] = job.outcome();
      job.trials = static_cast<int>(trials);
      for (int result = 0; result < std::ssize(program_.results); ++result) {
        if (program_.results[result].rate_of != language::none) continue;
        std::ranges::copy(language::measured(program_, job, result),
                          std::back_inserter(logs[result * jobs.size() + job.network]));
      }
    }
    return trials;
  }

  const language::ModelFamily& family_;
  const language::Program& program_;
  Watchlist watchlist_;
  std::vector<std::shared_ptr<const ModelPoint>> points_;  ///< As the networks were made.
  std::vector<std::vector<Recordable>> recordables_;       ///< For each of those.
  std::vector<std::size_t> shape_;
  std::vector<Driven> networks_;
  std::vector<bool> old_wiring_;
  std::unique_ptr<language::Simulations> simulations_;
  std::map<std::string, std::vector<double>> changes_;  ///< Of parameters, for each network.
  std::int64_t other_trials_ = 0;
  std::vector<std::size_t> newly_failed_;
  std::uint64_t others_in_a_row_ = 0;
  std::int64_t at_once_ = 1;  ///< Trials that take about a tenth of a second.
};

Networks::Networks(Study study, const HardwareOptions& options, Watchlist watchlist)
    : driver_(std::make_unique<Driver>(std::move(study), options, std::move(watchlist))) {
  driver_->take_start();
}

Networks Networks::restored(std::string_view saved, const HardwareOptions& options) {
  SavedNetworks networks = SavedNetworks::from(saved);
  auto driver = std::make_unique<Driver>(networks.study, options);
  driver->restore(std::move(networks));
  return Networks(std::move(driver));
}

Networks::Networks(std::unique_ptr<Driver> driver) : driver_(std::move(driver)) {}
Networks::Networks(Networks&&) noexcept = default;
Networks& Networks::operator=(Networks&&) noexcept = default;
Networks::~Networks() = default;

Array Networks::get(const std::string& name) { return driver_->get(name); }
void Networks::set(const std::string& name, std::span<const double> values,
                   std::span<const std::size_t> shape) {
  driver_->set(name, values, shape);
}
void Networks::set_past(const std::string& name, const std::string& synapses,
                        std::span<const float> rows) {
  driver_->set_past(name, synapses, rows);
}
std::map<std::string, Array> Networks::trial(std::int64_t count, bool learning,
                                             const std::function<bool()>& go_on) {
  return driver_->trial(count, learning, go_on);
}
std::vector<std::string> Networks::member_dimensions(const std::string& name) const {
  return driver_->member_dimensions(name);
}
double Networks::scale_from(const std::string& name, const std::string& unit) const {
  return driver_->scale_from(name, unit);
}
std::vector<std::string> Networks::failures() const { return driver_->failures(); }
std::vector<std::string> Networks::take_warnings() { return driver_->take_warnings(); }
std::string Networks::save() { return driver_->save(); }
const Study& Networks::study() const { return driver_->study; }
const Hardware& Networks::hardware() const { return driver_->hardware; }
std::int64_t Networks::learning_trials() const { return driver_->learning_trials; }

}  // namespace spikevote
