#include "language/interpret/interpreter.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "language/interpret/evaluator.hpp"
#include "numerics/flush_subnormals.hpp"

namespace spikevote::language {
namespace {

using numerics::Occasion;
using numerics::Wide;

class Interpreter final : public HostSimulation {
 public:
  /// With `most_pairs`, only a sample of the synapses is made, and nothing can run.
  Interpreter(const Program& program, const Setting& setting, std::uint32_t run,
              double most_pairs = HUGE_VAL)
      : program_(program),
        world_{program, &setting},
        run_(run),
        most_pairs_(most_pairs),
        pairs_(program.groups.size()) {
    world_.variables.resize(program.variables.size());
    world_.frozen_stream = numerics::stream_of(setting.seed, run, Occasion::frozen);
    make(program.constants);
    connected_ = true;
    if (most_pairs == HUGE_VAL) make(program.states);
  }

  /// The pairs that were tried for a group with a `where`, and the synapses among them.
  [[nodiscard]] std::pair<double, double> sample_of(int group) const {
    return {tried_.at(group), pairs_[group].size()};
  }

  std::vector<float> read(int variable) override { return storage(variable); }
  std::vector<float> ends(int group, bool pre) override {
    std::vector<float> cells;
    for (const Pair pair : pairs_[group])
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
      for (const auto& [variable, values] : state) write(variable, values);
    }
    job.log.resize(2 * program_.results.size() * job.trials);
    if (outcome.fault || outcome.non_finite != none) job.troubles[job.network] = outcome;
  }

 private:
  struct Pair {
    int pre;
    int post;
  };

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
    if (job.window.every == 0) probe();
    for (const Result& result : program_.results)
      job.log.insert(job.log.end(), {storage(result.value)[0], storage(result.counts)[0]});
  }

  void probe() {
    for (std::size_t k = 0; k < job_->probes.size(); ++k) {
      const auto& [variable, members] = job_->probes[k];
      const std::vector<float>& values = storage(variable);
      if (members.empty()) std::ranges::copy(values, std::back_inserter(job_->probed[k]));
      for (const std::uint32_t member : members) job_->probed[k].push_back(values[member]);
    }
  }

  void end_step() {
    ++world_.steps;
    const auto [every, first_row, rows] = job_->window;
    if (every == 0 || world_.steps % every != 0) return;
    if (const int row = world_.steps / every - 1 - first_row; row >= 0 && row < rows) probe();
  }

  [[nodiscard]] int cells(int population) const {
    return world_.setting->cells(program_.groups[population]);
  }
  [[nodiscard]] int rows(const Group& synapses) const {
    return static_cast<int>(
        std::fmin(cells(synapses.from), std::ceil(most_pairs_ / cells(synapses.to))));
  }

  [[nodiscard]] std::size_t size(int group) const {
    const Group& own = program_.groups[group];
    if (own.kind != Group::Kind::synapses)
      return own.kind == Group::Kind::shared ? 1 : cells(group);
    return own.sparse ? pairs_[group].size() : static_cast<std::size_t>(rows(own)) * cells(own.to);
  }

  std::vector<float>& storage(int variable) {
    std::vector<float>& values = world_.variables[variable];
    if (values.empty())
      values.resize(size(program_.variables[variable].group) *
                    world_.setting->rows_of(program_, variable));
    return values;
  }

  [[nodiscard]] Pair pair_at(int group, std::size_t member) const {
    const Group& own = program_.groups[group];
    if (own.kind != Group::Kind::synapses) return {0, static_cast<int>(member)};
    if (own.sparse) return pairs_[group][member];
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
  enum Root : std::uint8_t { condition, count, first_value };

  /// Calls action(member, pair, value) for each member, where value(root) is its own.
  template <class Action>
  void for_each_member(const Statement& statement, Action action) {
    for_each_pair(
        statement, size(statement.group),
        [&](std::size_t member) { return pair_at(statement.group, member); }, action);
  }

  template <class PairAt, class Action>
  void for_each_pair(const Statement& statement, std::size_t total, PairAt pair_of, Action action) {
    Evaluator& values = evaluator(statement);
    for (Members members; members.first < total; members.first += members.count) {
      members.count = std::min(Members::most, total - members.first);
      for (std::size_t k = 0; k < members.count; ++k) {
        const Pair pair = pair_of(members.first + k);
        members.pre[k] = pair.pre;
        members.cell[k] = pair.post;
      }
      values.evaluate(world_, members);
      for (std::size_t k = 0; k < members.count; ++k) {
        action(members.first + k, Pair{members.pre[k], members.cell[k]},
               [&](std::size_t root) { return values.value(root, k); });
      }
    }
  }

  void execute(const Statements& statements) {
    for (const Statement& statement : statements) {
      using Kind = Statement::Kind;
      if (statement.kind == Kind::assign) assign(statement);
      if (statement.kind == Kind::gather) gather(statement);
      if (statement.kind == Kind::connect && !connected_) connect(statement);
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
    for_each_member(statement, [&](std::size_t member, Pair /*pair*/, auto value) {
      for (std::size_t k = 0; k < next.size() && value(condition) != 0; ++k)
        next[k][member] = value(first_value + k);
    });
    for (std::size_t k = 0; k < next.size(); ++k)
      storage(statement.sets[k].variable) = std::move(next[k]);
  }

  /// A cell's incoming synapses are folded one by one, and its outgoing ones as a population is.
  void gather(const Statement& statement) {
    std::vector<float>& results = storage(statement.sets[0].variable);
    std::ranges::fill(results, identity_of(statement.fold));
    std::vector<float> row;
    int row_cell = 0;
    const auto finish_row = [&] {
      results[row_cell] = fold_in_order(statement.fold, std::exchange(row, {}));
    };
    for_each_member(statement, [&](std::size_t /*member*/, Pair pair, auto value) {
      const float term = value(condition) != 0 ? value(first_value) : identity_of(statement.fold);
      if (!statement.outgoing) {
        results[pair.post] = fold_pair(statement.fold, results[pair.post], term);
        return;
      }
      if (pair.pre != row_cell) finish_row();
      row_cell = pair.pre;
      row.push_back(term);
    });
    if (statement.outgoing) finish_row();
  }

  void connect(const Statement& statement) {
    const std::size_t rows = cells(program_.groups[statement.group].from);
    const std::size_t columns = cells(program_.groups[statement.group].to);
    std::vector<Pair>& made = pairs_[statement.group];
    const auto take = [&](std::size_t /*member*/, Pair pair, auto value) {
      if (value(condition) != 0) made.push_back(pair);
    };
    std::size_t& tried = tried_[statement.group];
    // The points of Roberts' R2 sequence cover the matrix evenly, and follow no stripe or diagonal.
    const auto sampled = [&](std::size_t k) {
      const auto along = [&](Wide turn, std::size_t size) {
        return static_cast<int>(((tried + k + 1) * turn >> 32U) * size >> 32U);
      };
      return Pair{along(0xc13fa9a902a6328f, rows), along(0x91e10da5c79e7b1c, columns)};
    };
    if (static_cast<double>(rows * columns) > most_pairs_) {
      for (; made.size() < 2000 && tried < std::min<std::size_t>(rows * columns, 2'000'000);
           tried += 4096)
        for_each_pair(statement, 4096, sampled, take);
      std::ranges::sort(made, {}, &Pair::pre);
      if (tried < rows * columns) return;
      made.clear();
    }
    tried = rows * columns;
    for_each_pair(
        statement, tried,
        [&](std::size_t k) {
          return Pair{static_cast<int>(k / columns), static_cast<int>(k % columns)};
        },
        take);
  }

  void use_ring(const Statement& statement) {
    std::vector<float>& target = storage(statement.sets[0].variable);
    const std::size_t width = size(statement.group);
    for_each_member(statement, [&](std::size_t cell, Pair /*pair*/, auto value) {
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
      if (runs) end_step();
    }
  }

  const Program& program_;
  World world_;
  std::uint32_t run_;
  double most_pairs_;
  bool connected_ = false;
  Job* job_ = nullptr;
  std::vector<std::vector<Pair>> pairs_;  ///< For each group with a `where`.
  std::map<int, std::size_t> tried_;      ///< Likewise, the pairs that it was tried on.
  std::map<const Statement*, Evaluator> evaluators_;
  std::map<const Statement*, Evaluator> counters_;  ///< For a loop's count, without its condition.
};

}  // namespace

std::unique_ptr<HostSimulation> interpret(const Program& program, const Setting& setting,
                                          std::uint32_t run) {
  return std::make_unique<Interpreter>(program, setting, run);
}

Census take_census(const Program& program, const Setting& setting) {
  const auto cells = [&](int group) {
    return static_cast<double>(setting.cells(program.groups[group]));
  };
  std::optional<Interpreter> sample;
  Census census;
  for (const Group& group : program.groups) {
    const auto index = static_cast<int>(census.members.size());
    double& count = census.members.emplace_back(1);
    if (group.kind == Group::Kind::population) count = cells(index);
    if (group.kind == Group::Kind::synapses) count = cells(group.from) * cells(group.to);
    if (!group.sparse) continue;
    if (!sample) sample.emplace(program, setting, 0, 50'000);
    auto [tried, found] = sample->sample_of(index);
    if (found < 10 && tried < count) {
      census.bounded.insert(index);
      found += 3 * std::sqrt(found) + 5;
    }
    count = std::round(count * found / tried);
  }
  return census;
}

}  // namespace spikevote::language
