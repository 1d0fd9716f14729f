#pragma once

// How a model of given sizes will run: the typed form, rewritten by the steps that plan.cpp lists,
// and then cut into loops. Both generators follow it.

#include <map>
#include <optional>
#include <set>

#include "compile/target.hpp"
#include "language/ir/setting.hpp"
#include "language/ir/walk.hpp"

namespace spikevote::compile {

using language::Assignment;
using language::Fold;
using language::Graph;
using language::Group;
using language::Node;
using language::NodeId;
using language::none;
using language::Offset;
using language::Op;
using language::Operation;
using language::Program;
using language::Reach;
using language::Rewriter;
using language::Statement;
using language::Statements;
using language::Variable;
namespace on = language::on;

/// Synapses whose statements are put off. The step only records what they read of cells and shared
/// values. They are replayed for a row when it is needed, and for all when the history is full.
struct Deferral {
  Statements replay;  ///< These read the histories.
  std::set<int> changed;
  int steps = 0;        ///< Rows of each history.
  int recorded = none;  ///< A shared variable: the rows in use.
  /// For each presynaptic cell, whether what it recorded was ever not 0. If `none`, no row is
  /// skipped.
  int busy = none;
  /// If not `none`, a row stays busy for the trial, and none is skipped until this variable is
  /// true.
  int settled = none;
  /// A replayed statement that, while a shared history is 0, only repeats one change to its own
  /// variable, such as a clip. It stops once that changes nothing.
  struct Idle {
    std::size_t statement;
    NodeId driver;
    bool stays_settled;  ///< Nothing but the step changes the variable.
  };
  std::optional<Idle> idle;
  bool is_gathered = false;   ///< Events read what it changes.
  bool gathers_idle = false;  ///< And of that, only the idle statement's variable.
};

/// The cells of a population at which a condition holds.
struct EventList {
  int population;
  NodeId condition;
  std::set<int> summed;  ///< Variables of dense synapses, whose rows reductions read for them.
};

/// One loop over members, or one construct of control.
struct Pass {
  enum class Kind : std::uint8_t {
    shared,    ///< A statement of a shared group.
    cells,     ///< Statements of a population, with its sums over dense incoming synapses.
    mark,      ///< Finds an event list's cells.
    list,      ///< Lists them.
    synapses,  ///< Statements for all of a group, or for the rows or columns of a list.
    gather,    ///< A reduction over outgoing or sparse synapses.
    catch_up,  ///< Replays what was deferred: all of it, or a list's dense rows.
    connect,
    control,  ///< A branch, run or repeat, whose statements are in `body` and `otherwise`.
  };

  struct Line {
    Statement statement;
    int events = none;  ///< The list of rows that a reduction visits.
  };

  Kind kind;
  int group = none;
  std::vector<Line> lines;
  int events = none;
  bool by_column = false;
  bool replays = false;  ///< Each sparse synapse first catches up.
  std::vector<Pass> body;
  std::vector<Pass> otherwise;
};
using Passes = std::vector<Pass>;

struct Plan {
  [[nodiscard]] int cells(int population) const { return sizes[population]; }
  /// A variable that only this plan has, and that no network keeps.
  int add_scratch(int group, std::string name, Variable::Kind kind = Variable::Kind::temporary) {
    return program.add_variable({kind, group, std::move(name)});
  }
  [[nodiscard]] bool is_kept(int variable) const {
    return variable < model_variables &&
           program.variables[variable].kind <= Variable::Kind::trial_state;
  }

  Program program;
  Target target;
  Options options;
  Purpose purpose;
  std::vector<int> probed;  ///< Variables: after each step of a rehearsal, or else each trial.
  std::vector<int> sizes;   ///< By group. Only a population's counts.
  int model_variables = 0;
  std::set<int> random_constants;  ///< Those that differ from run to run.

  Statements prologue;                                      ///< Once for each launch.
  std::map<int, Deferral> deferrals;                        ///< By group.
  std::map<int, int> history_rows;                          ///< By variable.
  std::map<int, std::pair<Offset, std::string>> obstacles;  ///< Why a group isn't deferred.

  int threads = 1;
  std::vector<int> first_threads;  ///< For each population, the one that has its cell 0.
  std::vector<EventList> lists;
  std::map<const Statements*, Passes> passes;  ///< For the prologue and each section.
  std::set<int> local;                         ///< Temporaries that never leave one loop.
};

std::unique_ptr<Plan> make_plan(const Program& model, const language::Setting& setting,
                                Target target, Options options, Purpose purpose,
                                std::vector<int> probed);

// The steps, each in its own file.
void specialise(Plan& plan, const language::Setting& setting);
void drop_dead_code(Plan& plan);
void spare_untouched_rows(Plan& plan);
void hoist_invariants(Plan& plan);
void defer_synapses(Plan& plan);
void form_loops(Plan& plan);
void share_out_threads(Plan& plan);

/// How a group of synapses runs in the step, and the line that keeps it from being faster.
std::string explain(const Plan& plan, int synapses);

}  // namespace spikevote::compile
