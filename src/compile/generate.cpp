// Puts a plan's pieces of code together, and decides where each array lives.

#include "compile/generate.hpp"

#include <sstream>

#include "compile/control_code.hpp"
#include "compile/replay_code.hpp"
#include "embedded_runtime.hpp"
#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

class Generator {
 public:
  Generator(const Plan& plan, Layout& layout)
      : plan_(plan), program_(plan.program), layout_(layout), writer_{plan, layout} {}

  Generated generate() {
    ControlWriter control(writer_);
    const Code replays = control.replays();
    const Code step = control.step();
    Code launch;
    if (plan_.purpose == Purpose::make) {
      launch.line("stream = stream_of(launch.seed, launch.run, Occasion::making);");
      launch.append(control.section(program_.constants));
      launch.open("if (launch.connects)");
      launch.append(control.section(program_.states));
      launch.close();
    }
    const Code prologue = prologue_code(control);
    Code trial = control.section(program_.trial_states);
    trial.append(control.section(program_.trial));
    for (const language::Result& result : program_.results) {
      for (const int variable : {result.value, result.counts}) writer_.scalar(variable);
    }
    const Code probe = probe_code();
    place_on_chip();
    if (plan_.purpose != Purpose::make) launch = trials_code(prologue);

    out_.line("namespace spikevote::numerics {{");
    out_.line("");
    write_arrays(replays);
    write_network(probe, step, trial, launch);
    out_.line("}}  // namespace spikevote::numerics");
    out_.line("");
    write_entry();
    return {out_.text(), writer_.fixed_values, plan_.threads, on_chip_floats_ * sizeof(float)};
  }

 private:
  using Used = Writer::Used;

  Code prologue_code(ControlWriter& control) {
    Code code;
    for (const auto& [group, deferral] : plan_.deferrals) {
      if (program_.groups[group].sparse) continue;
      code.line("for (Wide k = thread(); k < {}; k += threads) {}[k] = 0;",
                tiles_of(writer_, group), writer_.tile_stamps(group, tiles_of(writer_, group)));
    }
    code.append(control.section(plan_.prologue));
    code.line("barrier();");
    return code;
  }

  Code probe_code() {
    Code code;
    if (plan_.probed.empty()) return code;
    code.open("SPIKEVOTE_MATH void probe(int row)");
    code.line("barrier();");
    for (int k = 0; const int variable : plan_.probed) {
      const bool shared = program_.group_of(variable).kind == Group::Kind::shared;
      code.line(
          "pick(launch, row, {}, {});", k++,
          shared ? writer_.scalar(variable) : writer_.array(variable, Accesses::reads_across));
    }
    code.line("barrier();");
    code.close();
    return code;
  }

  [[nodiscard]] bool is_bulk(const Used& use) const {
    return use.variable != none && use.buffer.size > 1024 &&
           program_.group_of(use.variable).kind == Group::Kind::synapses;
  }
  [[nodiscard]] bool is_kept(const Used& use) const {
    return use.variable != none && plan_.is_kept(use.variable);
  }

  /// Shared memory takes what the step uses: first what threads pass to each other, and the
  /// smallest first. Many synapses come last, and only while 1,024 threads still fit a
  /// multiprocessor.
  void place_on_chip() {
    if (!plan_.target.gpu || plan_.purpose == Purpose::make) return;
    std::vector<const Used*> wanted;
    for (const auto& [name, use] : writer_.used) {
      const bool structural = use.variable == none && name.ends_with("_starts");
      if (use.in_step && !use.buffer.grows() && !structural) wanted.push_back(&use);
    }
    std::ranges::stable_sort(wanted, {}, [&](const Used* use) {
      return std::tuple(is_bulk(*use), !use->across, use->buffer.size);
    });
    on_chip_floats_ = round_up<std::size_t>(writer_.fixed_values.size(), 32);
    fixed_on_chip_ = on_chip_floats_ <= 1024;
    if (!fixed_on_chip_) on_chip_floats_ = 0;
    for (const Used* use : wanted) {
      std::size_t most = plan_.target.shared_bytes;
      if (is_bulk(*use) && !plan_.target.roomy) most = std::min(most, most / 1024 * plan_.threads);
      if ((on_chip_floats_ + use->buffer.size + 32) * sizeof(float) > most) continue;
      on_chip_[use->buffer.name] =
          std::exchange(on_chip_floats_, on_chip_floats_ + use->buffer.size);
    }
    on_chip_floats_ += 32;
  }

  /// Where an array lies in the network's memory, and its size.
  std::pair<std::string, std::string> home(const Buffer& buffer, const char* memory = "memory") {
    const std::size_t place = layout_.place(buffer);
    if (!buffer.grows())
      return {fmt::format("{} + {}", memory, place), std::to_string(buffer.size)};
    return {fmt::format("memory + fixed_at(extents[{}].offset)", place),
            fmt::format("extents[{}].size", place)};
  }

  void check_states(Code& code) {
    code.open("if (launch.checks_state)");
    // The first variable is the last to be reported, so that is the one which the host hears of.
    for (int variable = plan_.model_variables; variable-- > 0;) {
      if (program_.variables[variable].kind != Variable::Kind::state ||
          !program_.variables[variable].is_declared())
        continue;
      const int group = program_.variables[variable].group;
      const Group& own = program_.groups[group];
      std::string shape = fmt::format("1, 0, {}", plan_.cells(group));
      if (own.kind == Group::Kind::synapses)
        shape = fmt::format("{}, {}, {}", plan_.cells(own.from), layout_.stride(group),
                            plan_.cells(own.to));
      std::string start = home(layout_.buffer_of(program_, variable)).first;
      if (own.sparse) {
        const int field = layout_.field_of(variable);
        if (field != none) start += fmt::format(" + {}", field);
        shape = fmt::format("{}, {}.row_starts[{}]", field == none ? 1 : layout_.fields(group),
                            writer_.sparse(group), plan_.cells(own.from));
      }
      code.line("if (!all_finite({}, {})) launch.non_finite = {};", start, shape, variable);
      code.line("barrier();");
    }
    code.close();
  }

  /// A test puts back each state that it changes: from the network's memory if it works on a copy,
  /// and otherwise from a copy.
  Code trials_code(const Code& prologue) {
    Code code;
    Code restore;
    check_states(code);
    const auto is_state = [&](int variable) {
      return variable != none && program_.variables[variable].kind == Variable::Kind::state;
    };
    const bool test = discards(plan_.purpose);
    for (const auto& [name, use] : writer_.used) {
      if (!test || !use.written || !is_state(use.variable)) continue;
      Buffer original = use.buffer;
      if (!on_chip_.contains(name)) original.name += "_before";
      const auto [start, size] = home(original);
      if (!on_chip_.contains(name)) code.line("copy({}, {}(), {});", start, name, size);
      restore.line("copy({}(), {}, {});", name, start, size);
    }
    for (const auto& [variable, written] : writer_.scalars) {
      if (test && written && is_state(variable))
        restore.line("{} = *({});", writer_.scalar(variable), scalar_home(variable));
    }
    code.append(prologue);
    code.open("for (int k = 0; k < launch.trials; ++k)");
    code.line("stream = stream_of(launch.seed, launch.run, Occasion::{}, launch.first_trial + k);",
              learns(plan_.purpose) ? "learning" : "test");
    code.line("trial_number = static_cast<float>(launch.first_number + k);");
    code.line("steps = passes = 0;");
    for (const auto& [name, count] : writer_.kept)
      code.line("for (auto& words : {}) words.steps = ~0U;", name);
    code.line("const bool finished = trial();");
    code.line("if (!finished) barrier();");
    code.open("if (thread() == 0)");
    code.line("launch.steps += steps;");
    code.line("launch.finished += finished;");
    code.line("float* line = launch.log + k * {};", 2 * program_.results.size());
    for (const language::Result& result : program_.results)
      code.line("*line++ = {}, *line++ = {};", writer_.scalar(result.value),
                writer_.scalar(result.counts));
    code.close();
    if (!plan_.probed.empty() && !test)
      code.line("if (finished && launch.picks != nullptr) probe(k);");
    code.append(restore);
    if (test) code.line("barrier();");
    code.line("if (!finished) break;");
    code.close();
    return code;
  }

  std::string scalar_home(int variable) {
    return home(layout_.buffer_of(program_, variable)).first;
  }

  void write_arrays(const Code& replays) {
    out_.open("struct Arrays");
    out_.line("float* memory;");
    out_.line("const float* common;");
    out_.line("const float* parameters;");
    out_.line("const generated::TableView* tables;");
    out_.line("const generated::Extent* extents;");
    out_.line("Stream stream;");
    out_.line("Stream frozen_stream;");
    out_.line("");
    out_.line("SPIKEVOTE_MATH const float* fixed() const {{ return {}; }}",
              fixed_on_chip_ ? "shared_memory()" : "in_memory(parameters)");
    for (const auto& [name, use] : writer_.used) {
      // Constants without random numbers are read from one network, so that they stay in the cache.
      const bool common = is_kept(use) &&
                          program_.variables[use.variable].kind == Variable::Kind::constant &&
                          plan_.purpose != Purpose::make &&
                          !plan_.random_constants.contains(use.variable) && !use.buffer.grows();
      std::string start =
          on_chip_.contains(name)
              ? fmt::format("shared_memory() + {}", on_chip_.at(name))
              : fmt::format("in_memory({})", home(use.buffer, common ? "common" : "memory").first);
      if (use.buffer.holds_ints) start = fmt::format("reinterpret_cast<int*>({})", start);
      out_.line("SPIKEVOTE_MATH auto {}() const {{ return {}; }}", name, start);
      if (use.buffer.grows())
        out_.line("SPIKEVOTE_MATH Wide {}_size() const {{ return {}; }}", name,
                  home(use.buffer).second);
    }
    for (const int group : writer_.sparse_groups) {
      out_.line(
          "SPIKEVOTE_MATH Sparse {0}_synapses() const {{ return {{{0}_row_starts(), {0}_pre(), "
          "{0}_post(), {0}_column_starts(), {0}_by_column(), {0}_column_pre()}}; }}",
          identifier(program_.groups[group].name, group));
    }
    out_.line("");
    out_.append(replays);
    out_.close(";");
    for (const auto& [group, deferral] : plan_.deferrals) {
      out_.line("template <bool Listed>");
      out_.line(
          "SPIKEVOTE_RARE void catch_up_{0}(Arrays arrays, int recorded, const int* list, bool "
          "skips) {{ arrays.replay_{0}<Listed>(recorded, list, skips); }}",
          identifier(program_.groups[group].name, group));
    }
    out_.line("");
  }

  void write_network(const Code& probe, const Code& step, const Code& trial, const Code& launch) {
    int runs = 0;
    for_each_statement(program_.trial, [&](const Statement& statement) {
      runs += statement.kind == Statement::Kind::run ? 1 : 0;
    });
    out_.open("struct Network : Arrays");
    out_.line("generated::Launch& launch;");
    out_.line("double dt_ms;");
    out_.line("int steps = 0;");
    out_.line("int passes = 0;");
    out_.line("float trial_number = 0;");
    for (const auto& [variable, written] : writer_.scalars)
      out_.line("float {} = 0;", writer_.scalar(variable));
    for (const auto& [name, count] : writer_.kept) out_.line("Kept<Bits> {}[{}];", name, count);
    out_.line("");
    out_.open("SPIKEVOTE_MATH bool fault(int check, float code)");
    out_.line("launch.fault_check = check, launch.fault_code = code;");
    out_.line("return false;");
    out_.close();
    out_.append(probe);
    // On a GPU an inlined step keeps the shared values in registers.
    out_.open("{} void step()",
              plan_.target.gpu && runs <= 4 ? "SPIKEVOTE_MATH" : "SPIKEVOTE_RARE");
    out_.append(step);
    out_.close();
    out_.open("SPIKEVOTE_MATH bool trial()");
    out_.append(trial);
    out_.line("return true;");
    out_.close();
    out_.open("SPIKEVOTE_MATH void run()");
    write_transfers(true);
    out_.append(launch);
    if (!discards(plan_.purpose)) write_transfers(false);
    out_.close();
    out_.close(";");
    out_.line("");
  }

  /// Between the network's memory and the chip.
  void write_transfers(bool inwards) {
    if (inwards && fixed_on_chip_)
      out_.line("for (int k = thread(); k < {}; k += threads) shared_memory()[k] = parameters[k];",
                writer_.fixed_values.size());
    for (const auto& [name, offset] : on_chip_) {
      const Used& use = writer_.used.at(name);
      if (!is_kept(use) || !(inwards || use.written)) continue;
      out_.line(fmt::runtime(inwards ? "copy({0}(), {1}, {2});" : "copy({1}, {0}(), {2});"), name,
                home(use.buffer).first, use.buffer.size);
    }
    for (const auto& [variable, written] : writer_.scalars) {
      if (!plan_.is_kept(variable) || !(inwards || written)) continue;
      out_.line(fmt::runtime(inwards ? "{0} = *({1});" : "if (thread() == 0) *({1}) = {0};"),
                writer_.scalar(variable), scalar_home(variable));
    }
    if (inwards) out_.line("barrier();");
  }

  void write_entry() {
    const int threads = plan_.threads;
    if (plan_.target.gpu) {
      const std::size_t fitting =
          plan_.target.shared_bytes / (on_chip_floats_ * sizeof(float) + 1024);
      out_.open(
          "extern \"C\" __global__ void __launch_bounds__({}, {}) {}(spikevote::generated::Launch* "
          "launches)",
          threads, plan_.target.roomy ? 1 : std::clamp<std::size_t>(fitting, 1, 1024 / threads),
          Generated::entry);
      out_.line("spikevote::numerics::start();");
      out_.line("auto& launch = launches[blockIdx.x];");
    } else {
      out_.open(
          "extern \"C\" [[gnu::visibility(\"default\")]] void {}(spikevote::generated::Launch* "
          "launches)",
          Generated::entry);
      out_.line("auto& launch = *launches;");
    }
    out_.line("using namespace spikevote::numerics;");
    out_.line("const Stream frozen_stream = stream_of(launch.seed, launch.run, Occasion::frozen);");
    out_.line(
        "Network{{{{launch.memory, launch.common, launch.parameters, launch.tables, "
        "launch.extents, {{}}, frozen_stream}}, launch, launch.dt_ms}}.run();");
    out_.close();
  }

  const Plan& plan_;
  const Program& program_;
  Layout& layout_;
  Writer writer_;
  Code out_;
  std::map<std::string, std::size_t> on_chip_;  ///< Offsets into shared memory.
  std::size_t on_chip_floats_ = 0;
  bool fixed_on_chip_ = false;
};

}  // namespace

Generated generate(const Plan& plan, Layout& layout) { return Generator(plan, layout).generate(); }

std::string runtime_source(const Target& target, int threads) {
  std::string all = fmt::format("#define SPIKEVOTE_THREADS {}\n", threads);
  for (const char* file :
       {embedded::scalar, embedded::launch, target.gpu ? embedded::gpu_lanes : embedded::cpu_lanes,
        embedded::elementary, embedded::philox, embedded::poisson, embedded::exact,
        embedded::propagator, embedded::members, embedded::sparse, embedded::tiles}) {
    std::istringstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("#include") && line != "#pragma once") all += line + '\n';
    }
  }
  return all;
}

}  // namespace spikevote::compile
