#pragma once

// How a model of one shape will run: the typed form, rewritten by the passes that plan.cpp lists,
// and then cut into loops.

#include <map>

#include "compile/passes/deferral/deferral.hpp"
#include "compile/schedule/loop.hpp"
#include "compile/shape.hpp"
#include "compile/watch.hpp"

namespace spikevote::compile {

/// A ring of spikes whose newest row a GPU's blocks post to each other.
struct Post {
  int synapses = none;
  NodeId last_step = none;   ///< The spike of one step ago.
  std::set<int> prefetched;  ///< Variables of those synapses, if their rows lie outside the cache.
};

struct Plan {
  [[nodiscard]] int cells(int population) const { return shape.cells[population]; }
  [[nodiscard]] int stride(int group) const { return shape.strides[group]; }

  /// The cells of a population that one block's loop goes through.
  [[nodiscard]] int share(int population) const {
    return team.blocks == 1 ? cells(population) : shape.share(population);
  }

  /// A variable that only this plan has, and that no network keeps.
  int add_scratch(int group, std::string name, Variable::Kind kind = Variable::Kind::temporary) {
    return program.add_variable({kind, group, std::move(name)});
  }

  [[nodiscard]] bool is_kept(int variable) const {
    return variable < model_variables &&
           program.variables[variable].kind <= Variable::Kind::trial_state;
  }

  /// Whether all the networks of a point have the same values in it.
  [[nodiscard]] bool is_common(int variable) const {
    return is_kept(variable) && program.variables[variable].kind == Variable::Kind::constant &&
           !random_constants.contains(variable) && purpose != Purpose::make;
  }

  Program program;
  const Shape& shape;
  Team team;  ///< The shape's, though a lone block makes a network with more threads than it runs
              ///< it with.
  Options options;
  Purpose purpose;
  std::vector<int> probed;  ///< Variables, after each trial.
  Watch watch;
  int model_variables = 0;
  std::set<int> random_constants;  ///< Those that differ from run to run.

  Statements prologue;                ///< Once for each launch.
  std::map<int, Deferral> deferrals;  ///< By group.
  std::map<int, int> history_rows;    ///< By variable.
  std::set<int>
      futures;  ///< Rings of sums to come. Each block has the rows of its own cells together.
  std::set<int> tallies;      ///< Variables that the step only adds to, in memory.
  std::map<int, Post> posts;  ///< By ring.
  std::map<int, std::pair<Offset, std::string>> obstacles;  ///< Why a group isn't deferred.

  Schedule schedule;
};

/// The model as its networks are held in memory, which all its plans start from.
///
/// Before:  feed: where chance(0.8)          cell: x = sum(w for feed)
/// After:   feed: exists = chance(0.8)       cell: x = sum(w for feed if exists)
Program mask_wiring(Program model, const Shape& shape);

/// Runs the passes, or only those up to the one named `last`.
std::unique_ptr<Plan> make_plan(const Program& model, const Shape& shape, Purpose purpose,
                                std::vector<int> probed, Watch watch = {},
                                std::string_view last = "");

std::vector<std::string> pass_names();

// The passes, each in a file of its own.
void specialise(Plan& plan);
void read_rings_in_place(Plan& plan);
void drop_dead_code(Plan& plan);
void watch_cells(Plan& plan);
void send_spikes_ahead(Plan& plan);
void post_spikes(Plan& plan);
void hoist_invariants(Plan& plan);
void flatten_branches(Plan& plan);
void keep_tallies(Plan& plan);
void form_loops(Plan& plan);
void insert_barriers(Plan& plan);
void share_out_warps(Plan& plan);

/// The statements or, once they are formed, the loops.
std::string to_text(const Plan& plan);

/// How a group of synapses runs in the step, and the line that keeps it from being faster.
std::string explain(const Plan& plan, int synapses);

/// Who runs a network, and why.
std::string explain_team(const Shape& shape);

}  // namespace spikevote::compile
