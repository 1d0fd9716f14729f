#pragma once

// From what the checker writes to what every back end runs. The lowerings decide a model's bits,
// so a change to one needs a new numerics version. docs/numerics.md states their rules for users.

#include "language/ir/program.hpp"
#include "language/ir/walk.hpp"
#include "language/parts/model_text.hpp"

namespace spikevote::language {

/// Assembles, checks and lowers a model. Throws InputError, which shows the place.
/// With `last`, one of lowering_names(), it stops after that lowering.
Program read_model(const ModelText& text, const Choices& choices = {}, std::string_view last = "");

/// A program that has only the model's groups and keys.
Program read_keys(const ModelText& text, const Choices& choices);

std::vector<std::string> lowering_names();

// The lowerings, each in the file of its name.
void write_out_known_values(Program& program);
void choose_wiring(Program& program);
void count_steps(Program& program);
void leave_out_empty_measures(Program& program);
void add_checks(Program& program);
void integrate_equations(Program& program);
void make_clock_exact(Program& program);
void add_delay_rings(Program& program);
void count_spikes(Program& program);
void regroup(Program& program);
void carry_lost_digits(Program& program);
void check_finiteness(Program& program);
void separate_crossing_reads(Program& program);

/// Finds the expressions that are more than arithmetic on `t` and parameters.
Search off_the_clock(const Graph& graph);
/// Whether a step changes a variable by so small a share of itself that float32 can't follow.
NodeId is_slow(Graph& graph, NodeId share);

}  // namespace spikevote::language
