#include "language/interpret/interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "language/failure.hpp"
#include "language/interpret/evaluator.hpp"
#include "language/structure.hpp"
#include "numerics/flush_subnormals.hpp"

namespace spikevote::language {
namespace {

using numerics::Occasion;

class Interpreter final : public HostSimulation {
 public:
  /// With `samples`, only some of the synapses are made, and nothing can run.
  Interpreter(const Program& program, const Setting& setting, std::uint32_t run,
              bool has_old_wiring, bool samples = false)
      : program_(program),
        world_{program, &setting},
        run_(run),
        samples_(samples),
        wired_(program.groups.size()),
        sum_orders_(program.groups.size()) {
    world_.variables.resize(program.variables.size());
    world_.frozen_stream = numerics::stream_of(setting.seed, run, Occasion::frozen);
    world_.has_old_wiring = has_old_wiring;
    make(program.constants);
    connected_ = true;
    if (!samples) make(program.states);
  }

  [[nodiscard]] const Wired& wired(int group) const { return wired_[group]; }

  std::vector<float> read(int variable) override { return storage(variable); }
  std::vector<float> ends(int group, bool pre) override {
    std::vector<float> cells;
    for (const Synapse& pair : wired_[group].synapses)
      cells.push_back(static_cast<float>(pre ? pair.pre : pair.post));
    return cells;
  }
  void write(int variable, std::span<const float> values) override {
    world_.variables[variable].assign(values.begin(), values.end());
  }

  void run(Job& job) override {
    if (std::exchange(world_.setting, job.setting) != job.setting) make(program_.constants);
    const numerics::FlushSubnormals flushing;
    job_ = &job;
    job.probed.resize(job.probes.size());
    if (job.watch) forget_steps();
    Outcome outcome;
    std::map<int, std::vector<float>> state;
    for (int variable = 0; variable < std::ssize(program_.variables); ++variable) {
      if (program_.variables[variable].kind != Variable::Kind::state) continue;
      if (job.discards) state[variable] = storage(variable);
      const auto is_finite = [](float x) { return std::isfinite(x); };
      if (job.checks_state && outcome.non_finite == none &&
          program_.variables[variable].is_declared() &&
          !std::ranges::all_of(storage(variable), is_finite))
        outcome.non_finite = variable;
    }
    while (outcome.finished < job.trials && !outcome.fault) {
      try {
        run_trial(job, outcome.finished);
        ++outcome.finished;
      } catch (const Fault& fault) {
        outcome.fault = fault;
      }
      job.steps += world_.steps;
      if (job.watch) hand_over();
      for (const auto& [variable, values] : state) write(variable, values);
    }
    job.log.resize(2 * program_.results.size() * job.trials);
    if (outcome.fault || outcome.non_finite != none) job.troubles[job.network] = outcome;
  }

 private:
  void make(const Statements& statements) {
    const numerics::FlushSubnormals flushing;
    world_.stream = numerics::stream_of(world_.setting->seed, run_, Occasion::making);
    execute(statements);
  }

  void run_trial(Job& job, int trial) {
    world_.stream = numerics::stream_of(world_.setting->seed, run_,
                                        job.learning ? Occasion::learning : Occasion::test,
                                        job.first_trial + trial);
    world_.learning = job.learning;
    world_.trial_number = static_cast<float>(job.first_number + trial);
    world_.steps = 0;
    world_.passes = 0;
    execute(program_.trial_states);
    execute(program_.trial);
    probe(job.probes, job.probed);
    for (const Result& result : program_.results)
      job.log.insert(job.log.end(), {storage(result.value)[0], storage(result.counts)[0]});
  }

  void probe(std::span<const Probe> probes, std::vector<std::vector<float>>& rows) {
    for (std::size_t k = 0; k < probes.size(); ++k) {
      const auto& [variable, members] = probes[k];
      const std::vector<float>& values = storage(variable);
      if (members.empty()) std::ranges::copy(values, std::back_inserter(rows[k]));
      for (const std::uint32_t member : members) rows[k].push_back(values[member]);
    }
  }

  void forget_steps() {
    seen_ = {.values = decltype(seen_.values)(job_->watched->values.size()),
             .spikes = decltype(seen_.spikes)(job_->watched->spikes.size())};
  }

  void hand_over() {
    seen_.end = world_.steps;
    job_->watch(seen_);
    forget_steps();
  }

  void watch_step() {
    const Watched& watched = *job_->watched;
    for (std::size_t k = 0; k < watched.spikes.size(); ++k) {
      for (int cell = 0; const float value : storage(watched.spikes[k])) {
        if (value != 0) seen_.spikes[k].push_back({world_.steps - 1, cell, value});
        ++cell;
      }
    }
    if (world_.steps % watched.every == 0) {
      probe(watched.values, seen_.values);
      ++seen_.rows;
    }
    if (world_.steps % 64 == 0) hand_over();
  }

  [[nodiscard]] int cells(int population) const {
    return world_.setting->cells(program_.groups[population]);
  }
  [[nodiscard]] int rows(const Group& synapses) const {
    return samples_ ? std::min(cells(synapses.from), 50'000 / cells(synapses.to) + 1)
                    : cells(synapses.from);
  }

  [[nodiscard]] std::size_t size(int group) const {
    const Group& own = program_.groups[group];
    if (own.kind != Group::Kind::synapses)
      return own.kind == Group::Kind::shared ? 1 : cells(group);
    return own.sparse ? wired_[group].synapses.size()
                      : static_cast<std::size_t>(rows(own)) * cells(own.to);
  }

  [[nodiscard]] int rows_of(const Variable& variable) const {
    if (variable.kind == Variable::Kind::absent) return 0;
    if (variable.ring_of == none) return 1;
    const int own = program_.groups[variable.ring_of].delay_rows;
    return own == none ? world_.setting->delay_rows(program_, variable.ring_of)
                       : static_cast<int>(world_.variables[own][0]);
  }

  std::vector<float>& storage(int variable) {
    std::vector<float>& values = world_.variables[variable];
    if (values.empty())
      values.resize(size(program_.variables[variable].group) *
                    rows_of(program_.variables[variable]));
    return values;
  }

  [[nodiscard]] Synapse pair_at(int group, std::size_t member) const {
    const Group& own = program_.groups[group];
    if (own.kind != Group::Kind::synapses) return {0, static_cast<int>(member)};
    if (own.sparse) return wired_[group].synapses[member];
    const std::size_t row = member / cells(own.to);
    return {static_cast<int>(row * cells(own.from) / rows(own)),
            static_cast<int>(member % cells(own.to))};
  }

  Evaluator& evaluator(const Statement& statement) {
    auto found = evaluators_.find(&statement);
    if (found == evaluators_.end())
      found = evaluators_.try_emplace(&statement, program_.graph, statement.roots()).first;
    found->second.begin(world_);
    return found->second;
  }

  /// The positions of Statement::roots().
  enum Root : std::uint8_t { condition, count, slots, first_value };

  /// Calls action(member, pair, value) for each member, where value(root) is its own.
  template <class Action>
  void for_each_member(const Statement& statement, Action action) {
    evaluator(statement).for_each(
        world_, size(statement.group),
        [&](std::size_t member) { return pair_at(statement.group, member); }, action);
  }

  void execute(const Statements& statements) {
    for (const Statement& statement : statements) {
      using Kind = Statement::Kind;
      if (statement.kind == Kind::assign) assign(statement);
      if (statement.kind == Kind::gather) gather(statement);
      if (statement.kind == Kind::connect && !connected_)
        wired_[statement.group] = wire(world_, statement, samples_);
      if (statement.kind == Kind::order_delays && !connected_)
        samples_ ? check_delays(statement.group) : order_delays(statement);
      if (statement.kind >= Kind::fill_ring && statement.kind <= Kind::read_ring)
        use_ring(statement);
      if (statement.kind == Kind::branch)
        execute(evaluator(statement).value(condition) != 0 ? statement.body : statement.otherwise);
      if (statement.kind == Kind::stop) stop(statement);
      if (statement.is_loop()) loop(statement);
    }
  }

  void assign(const Statement& statement) {
    std::vector<std::vector<float>> next;
    for (const Assignment& set : statement.sets) next.push_back(storage(set.variable));
    for_each_member(statement, [&](std::size_t member, Synapse /*pair*/, auto value) {
      for (std::size_t k = 0; k < next.size() && value(condition) != 0; ++k)
        next[k][member] = value(first_value + k);
    });
    for (std::size_t k = 0; k < next.size(); ++k)
      storage(statement.sets[k].variable) = std::move(next[k]);
  }

  /// A cell's incoming synapses are folded one by one, and its outgoing ones as a population is.
  void gather(const Statement& statement) {
    const std::vector<std::size_t>& order = sum_orders_[statement.group];
    std::vector<float> terms;
    std::vector<float>& results = storage(statement.sets[0].variable);
    std::ranges::fill(results, identity_of(statement.fold));
    std::vector<float> row;
    int row_cell = 0;
    const auto finish_row = [&] {
      results[row_cell] = fold_in_order(statement.fold, std::exchange(row, {}));
    };
    for_each_member(statement, [&](std::size_t /*member*/, Synapse pair, auto value) {
      const float term = value(condition) != 0 ? value(first_value) : identity_of(statement.fold);
      if (!statement.outgoing && !order.empty()) return terms.push_back(term);
      if (!statement.outgoing) {
        results[pair.post] = fold_pair(statement.fold, results[pair.post], term);
        return;
      }
      if (pair.pre != row_cell) finish_row();
      row_cell = pair.pre;
      row.push_back(term);
    });
    if (statement.outgoing) return finish_row();
    for (const std::size_t member : order) {
      float& result = results[pair_at(statement.group, member).post];
      result = fold_pair(statement.fold, result, terms[member]);
    }
  }

  /// With delays of their own, the synapses whose spikes were sent first are added first.
  void order_delays(const Statement& statement) {
    std::vector<std::size_t>& order = sum_orders_[statement.group];
    order.resize(size(statement.group));
    std::iota(order.begin(), order.end(), 0);
    const std::vector<float>& steps = storage(statement.ring);
    std::ranges::stable_sort(order, std::greater(),
                             [&](std::size_t member) { return static_cast<int>(steps[member]); });
  }

  void check_delays(int group) {
    const Group& own = program_.groups[group];
    const std::vector<float>& steps = storage(own.delay_steps);
    const auto wrong = std::ranges::find(steps, 0.5F);
    if (wrong == steps.end()) return;
    const Synapse synapse = pair_at(group, wrong - steps.begin());
    // The synapses' own constants are known by their places, so all are evaluated.
    Evaluator delay(program_.graph, {own.delay_ms});
    delay.begin(world_);
    delay.for_each(
        world_, steps.size(), [&](std::size_t member) { return pair_at(group, member); },
        [&](std::size_t /*member*/, Synapse pair, auto value) {
          if (pair == synapse)
            refuse_delay(program_, *world_.setting, group, {pair.pre, pair.post, pair.edge_row},
                         value(0));
        });
  }

  void use_ring(const Statement& statement) {
    std::vector<float>& target = storage(statement.sets[0].variable);
    const std::size_t width = size(statement.group);
    for_each_member(statement, [&](std::size_t cell, Synapse /*pair*/, auto value) {
      if (statement.kind == Statement::Kind::fill_ring) {
        for (std::size_t at = cell; at < target.size(); at += width)
          target[at] = value(first_value);
      } else if (const std::size_t at = static_cast<std::size_t>(value(count)) * width + cell;
                 statement.kind == Statement::Kind::write_ring) {
        target[at] = value(first_value);
      } else {
        target[cell] = storage(statement.ring)[at];
      }
    });
  }

  void stop(const Statement& statement) {
    if (const float code = evaluator(statement).value(condition); code != 0)
      throw Fault{statement.check, code};
  }

  void loop(const Statement& statement) {
    const bool runs = statement.kind == Statement::Kind::run;
    if (!counters_.contains(&statement))
      counters_.try_emplace(&statement, program_.graph, std::vector{statement.count});
    Evaluator& counter = counters_.at(&statement);
    counter.begin(world_);
    const float times = counter.value(0);
    if (std::isnan(times) || times < 0 || times > most::trial_steps)
      throw Fault{statement.check, times};
    for (int done = 0; done < static_cast<int>(times); ++done) {
      execute(statement.otherwise);
      if (statement.condition != none && evaluator(statement).value(condition) != 0) return;
      if ((runs ? world_.steps : world_.passes) == most::trial_steps)
        throw Fault{statement.check, HUGE_VALF};
      if (!runs) ++world_.passes;
      execute(runs ? program_.step : statement.body);
      if (runs) ++world_.steps;
      if (runs && job_->watch) watch_step();
    }
  }

  const Program& program_;
  World world_;
  std::uint32_t run_;
  bool samples_;
  bool connected_ = false;
  Job* job_ = nullptr;
  Steps seen_;
  std::vector<Wired> wired_;  ///< For each sparse group.
  std::vector<std::vector<std::size_t>>
      sum_orders_;  ///< Empty for a group whose members are in order.
  std::map<const Statement*, Evaluator> evaluators_;
  std::map<const Statement*, Evaluator> counters_;  ///< For a loop's count, without its condition.
};

}  // namespace

std::unique_ptr<HostSimulation> interpret(const Program& program, const Setting& setting,
                                          std::uint32_t run, bool has_old_wiring) {
  return std::make_unique<Interpreter>(program, setting, run, has_old_wiring);
}

Census take_census(const Program& program, const Setting& setting) {
  using Certainty = Wired::Certainty;
  const auto cells = [&](int group) {
    return static_cast<double>(setting.cells(program.groups[group]));
  };
  const auto is_random = [&](std::vector<NodeId> roots) {
    return std::ranges::count(keys_behind(program, std::move(roots)), "seed") > 0;
  };
  std::optional<Interpreter> sample;
  Census census;
  for (int index = 0; index < std::ssize(program.groups); ++index) {
    const Group& group = program.groups[index];
    double& count = census.members.emplace_back(1);
    Certainty& certainty = census.certainties.emplace_back(Certainty::exact);
    int& rows = census.delay_rows.emplace_back(
        group.delay == none ? 1 : setting.delay_rows(program, index));
    if (group.kind == Group::Kind::population) count = cells(index);
    if (group.kind == Group::Kind::synapses) count = cells(group.from) * cells(group.to);
    if (!group.sparse) continue;

    if (!sample) sample.emplace(program, setting, 0, false, true);
    const Wired& wired = sample->wired(index);
    const bool is_drawn =
        group.rule.kind >= Rule::Kind::inputs && group.rule.kind <= Rule::Kind::pairs;
    if (!group.is_complete()) {
      count = wired.count;
      certainty = std::max(wired.certainty, is_random({group.count, is_drawn ? none : group.where})
                                                ? Certainty::estimate
                                                : Certainty::exact);
    }
    if (!group.has_own_delays()) continue;
    rows = static_cast<int>(sample->read(group.delay_rows)[0]);
    if (is_drawn || static_cast<double>(wired.synapses.size()) != count ||
        is_random({group.delay_ms, group.count, group.where}))
      rows += rows / 2 + 4;
  }
  return census;
}

}  // namespace spikevote::language
