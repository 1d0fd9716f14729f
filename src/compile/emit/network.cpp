// Puts the pieces of a plan's code together. `spikevote check --source` prints the result.

#include "compile/emit/expressions.hpp"
#include "compile/jit/runtime.hpp"

namespace spikevote::compile {
namespace {

/// What each thread holds.
void write_members(Writer& writer) {
  Code& code = writer.code;
  const Plan& plan = writer.plan;
  code.line("Seat<{}> seat;", plan.program.results.size());
  code.line("double dt_ms = seat.launch.dt_ms;");
  code.line("int trial_index = 0;");
  code.line("int steps = 0;");
  code.line("int passes = 0;");
  code.line("float trial_number = 0;");
  if (watches(plan.purpose))
    code.line("Watcher<{}> watcher{{seat.launch.window}};", plan.watch.spike_width);
  for (const auto& [variable, is_written] : writer.placement.scalars)
    code.line("Real {}{{}};", writer.scalar(variable));
  for (const auto& [key, slots] : writer.placement.kept_words)
    code.line("Kept<Bits> {}[{}];", Writer::kept_words(key), slots);
  for (const auto& [key, node] : writer.placement.kept_bytes)
    code.line("Bits {}[{}];", Writer::kept_words(key), slots_of(plan, key.second));
  for (const auto& [key, node] : writer.placement.kept_outcomes)
    code.line("Outcomes<{}> {};", slots_of(plan, key.second), Writer::kept_words(key));
  for (const auto& [name, array] : writer.placement.arrays) {
    if (array.home == Home::registers)
      code.line("float {}[{}];", name, slots_of(plan, array.population));
    if (array.home == Home::flags) code.line("Flags {}{{}};", name);
  }
  for (std::size_t list = 0; list < plan.schedule.lists.size() && plan.team.blocks > 1; ++list)
    code.line("int marks_in_use_{} = 0;", list);
  code.line("");
}

/// What is kept of random words is made again at every fourth step.
void renew_draws(Writer& writer) {
  const Graph& graph = writer.plan.program.graph;
  const auto renew = [&](std::pair<int, int> key, const std::string& how) {
    writer.code.open("if (steps % 4 == 0)");
    writer.open_cells(key.second);
    writer.code.line("{}{};", Writer::kept_words(key), how);
    writer.code.close(");");
    writer.code.close();
  };
  Expressions values(writer);
  for (const auto& [key, id] : writer.placement.kept_bytes)
    renew(key, fmt::format("[slot] = first_bytes({})", values.draw(graph[id])));
  for (const auto& [key, id] : writer.placement.kept_outcomes)
    renew(key, fmt::format(".renew(slot, {}, {})", values.draw(graph[id]),
                           values.number(graph[id].operands[language::first_argument])));
}

/// `picks` and `line` are the expressions for where the variables' members are, and where they go.
void write_probe(Writer& writer, const char* name, const std::vector<int>& variables,
                 const std::string& picks, const std::string& line) {
  if (variables.empty()) return;
  Code& code = writer.code;
  code.open("SPIKEVOTE_MATH void {}()", name);
  code.line("seat.meet();");
  for (int k = 0; const int variable : variables) {
    const bool shared = writer.plan.program.group_of(variable).kind == Group::Kind::shared;
    code.line("if (block() == 0) pick({}, {}, {}, {});", picks, line, k++,
              shared ? writer.scalar(variable) : writer.array(variable));
  }
  code.line("seat.meet();");
  code.close();
}

void write_network(Writer& writer) {
  Code& code = writer.code;
  code.open("struct Network : Arrays");
  write_members(writer);
  code.open("SPIKEVOTE_MATH bool fault(int check, float code)");
  code.line("seat.stop(trial_index, check, code);");
  code.line("return false;");
  code.close();
  write_probe(writer, "probe_trial", writer.plan.probed, "seat.launch.picks",
              "seat.launch.probed + trial_index * width_of(seat.launch.picks)");
  write_probe(writer, "probe_step", writer.plan.watch.picked(), "seat.launch.window.picks",
              fmt::format("watcher.row() + {}", writer.plan.watch.value_width));
  code.open("{} void step()", writer.placement.inlines_step ? "SPIKEVOTE_MATH" : "SPIKEVOTE_RARE");
  renew_draws(writer);
  write_loops(writer, writer.plan.schedule.step);
  code.close();
  code.open("SPIKEVOTE_MATH bool trial()");
  write_loops(writer, writer.plan.schedule.trial);
  code.line("return true;");
  code.close();
  write_launch(writer);
  code.close(";");
  code.line("");
}

/// A GPU's kernel runs the teams from `first` up to `end`, of several launches.
void open_entry(Writer& writer) {
  Code& code = writer.code;
  const Team& team = writer.plan.team;
  if (!writer.plan.shape.target.gpu) {
    code.open(
        R"(extern "C" [[gnu::visibility("default")]] void {}(generated::Launch* own, int block))",
        entry_name);
    code.line("generated::Launch& launch = *own;");
    return code.line("const int rank = 0;");
  }
  code.open(
      "extern \"C\" __global__ void __launch_bounds__({}, {}) {}(generated::Launch* launches, int "
      "count, int first, int end)",
      team.threads, writer.placement.blocks_at_once, entry_name);
  if (team.is_lane()) {
    code.line("const int team = first + blockIdx.x * blockDim.x + threadIdx.x;");
    code.line("if (team >= end) return;");
  } else {
    code.line("start();");
    code.line("const int team = first + blockIdx.x / blocks;");
  }
  code.line("const int block = blockIdx.x % blocks;");
  code.line("generated::Launch& launch = launch_of(launches, count, team);");
  code.line("const int rank = team - launch.first_team;");
}

/// A lane's arrays are variables of their own, so that one which stays out of registers doesn't
/// take the others with it.
void write_entry(Writer& writer) {
  Code& code = writer.code;
  open_entry(writer);
  std::string own_arrays;
  for (const auto& [name, array] : writer.placement.arrays) {
    if (array.home != Home::lane) continue;
    code.line("Real {}[{}] = {{}};", name, array.buffer.size);
    own_arrays += ", " + name;
  }
  code.line("const Seat<{}> seat(launch, rank, block);", writer.plan.program.results.size());
  code.line(
      "Network{{{{seat.memory(), launch.common, launch.parameters, launch.tables, launch.extents, "
      "block{}}}, seat}}.run();",
      own_arrays);
  code.close();
}

}  // namespace

std::string generate(const Plan& plan, const Layout& layout, const Placement& placement) {
  Writer writer{plan, layout, placement};
  writer.code.line("namespace spikevote::numerics {{");
  writer.code.line("");
  write_arrays(writer);
  write_network(writer);
  write_entry(writer);
  writer.code.line("");
  writer.code.line("}}  // namespace spikevote::numerics");
  return writer.code.text();
}

}  // namespace spikevote::compile
