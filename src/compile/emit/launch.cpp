// The code that takes a network from its memory, makes it or runs its trials, and puts it back.

#include "compile/emit/writer.hpp"

namespace spikevote::compile {
namespace {

class LaunchWriter {
 public:
  explicit LaunchWriter(Writer& writer)
      : writer_(writer),
        code_(writer.code),
        plan_(writer.plan),
        program_(writer.plan.program),
        layout_(writer.layout),
        placement_(writer.placement) {}

  void write() {
    code_.open("SPIKEVOTE_MATH void run()");
    code_.line("const generated::Launch& launch = seat.launch;");
    code_.line("frozen_stream = stream_of(launch.seed, seat.run(), Occasion::frozen);");
    if (placement_.fixed_on_chip)
      code_.line("for (int k = thread(); k < {}; k += threads) shared_memory()[k] = parameters[k];",
                 placement_.fixed_slots.size());
    if (placement_.extents_on_chip > 0) {
      code_.line("for (int k = thread(); k < {}; k += threads) offsets()[k] = extents[k].offset;",
                 placement_.extents_on_chip);
      code_.line("barrier();");
    }
    transfer(true, [&](int variable, bool /*is_written*/) { return plan_.is_kept(variable); });
    plan_.purpose == Purpose::make ? making() : trials();
    if (!discards(plan_.purpose))
      transfer(false, [&](int variable, bool is_written) {
        return is_written && plan_.is_kept(variable);
      });
    code_.line("seat.leave();");
    code_.close();
  }

 private:
  /// Between the network's memory and the team's copies, for the variables that are chosen.
  void transfer(bool inwards, const std::function<bool(int variable, bool is_written)>& is_chosen) {
    for (const auto& [name, array] : placement_.arrays) {
      if (array.is_copy() && array.variable != none &&
          is_chosen(array.variable, array.access.write != Scope::nobody))
        transfer(inwards, array);
    }
    for (const auto& [variable, is_written] : placement_.scalars) {
      if (!is_chosen(variable, is_written)) continue;
      code_.line(fmt::runtime(inwards ? "{0} = seat.fetch({1});" : "seat.put({1}, {0});"),
                 writer_.scalar(variable), layout_.place_of(layout_.buffer_of(program_, variable)));
    }
  }

  void transfer(bool inwards, const PlacedArray& array) {
    const std::size_t offset = layout_.place_of(array.buffer);
    if (array.home == Home::registers || array.home == Home::flags) {
      const std::string stored = fmt::format("memory[{} + i]", offset);
      writer_.open_cells(array.population);
      code_.line("{}", inwards ? Writer::own_store(array, stored)
                               : stored + " = " + Writer::own_value(array) + ";");
      return code_.close(");");
    }
    const std::size_t size = array.buffer.size / plan_.team.blocks;
    code_.line(fmt::runtime(inwards ? "seat.fetch<{0}>({1}() + block() * {0}, {2} + block() * {0});"
                                    : "seat.put<{0}>({2} + block() * {0}, {1}() + block() * {0});"),
               size, array.buffer.name, offset);
  }

  void making() {
    code_.line("stream = stream_of(launch.seed, seat.run(), Occasion::making);");
    write_loops(writer_, plan_.schedule.constants);
    code_.open("if (launch.connects)");
    write_loops(writer_, plan_.schedule.states);
    code_.close();
  }

  void trials() {
    check_states();
    for (const auto& [name, array] : placement_.arrays) copy_backup(array, true);
    for (const auto& [resource, name] : placement_.names) {
      const bool is_stamps =
          resource.kind == Resource::Kind::stamps && !program_.groups[resource.index].sparse;
      if (is_stamps || resource.kind == Resource::Kind::claims)
        code_.line("for (Wide k = thread(); k < {}; k += threads) {}()[k] = 0;",
                   placement_.of(resource).buffer.size, name);
      if (resource.kind == Resource::Kind::variable && plan_.futures.contains(resource.index))
        find_future(placement_.of(resource));
    }
    code_.line("seat.meet();");
    write_loops(writer_, plan_.schedule.prologue);

    code_.open("for (trial_index = 0; {}; ++trial_index)",
               writer_.alike("trial_index < launch.trials"));
    code_.line(
        "stream = stream_of(launch.seed, seat.run(), Occasion::{}, launch.first_trial + "
        "trial_index);",
        learns(plan_.purpose) ? "learning" : "test");
    code_.line("trial_number = static_cast<float>(launch.first_number + trial_index);");
    code_.line("steps = passes = 0;");
    for (const auto& [key, slots] : placement_.kept_words) {
      code_.line("SPIKEVOTE_UNROLL_BY({})", slots);
      code_.line("for (int slot = 0; slot < {}; ++slot) {}[slot].steps = ~0U;", slots,
                 Writer::kept_words(key));
    }
    code_.line("const bool finished = trial();");
    code_.line("seat.count(steps);");
    if (watches(plan_.purpose)) code_.line("watcher.hand_over(seat, steps);");
    code_.open("if (finished)");
    for (int k = 0; const language::Result& result : program_.results)
      code_.line("seat.note(trial_index, {}, {}, {});", k++, writer_.scalar(result.value),
                 writer_.scalar(result.counts));
    if (!plan_.probed.empty()) code_.line("if (launch.picks != nullptr) probe_trial();");
    code_.close();
    code_.line("if (!finished) seat.meet();");
    if (discards(plan_.purpose)) undo_trial();
    code_.line("if (!finished) break;");
    code_.close();
  }

  void find_future(const PlacedArray& array) {
    const std::string size = size_in_memory(layout_, array.buffer) + " / blocks";
    std::string start =
        fmt::format("memory + {} + block() * ({})", offset_in_memory(layout_, array.buffer), size);
    if (array.chip_room > 0)
      start = fmt::format("{} <= {} ? shared_memory() + {} : {}", size, array.chip_room,
                          array.chip_offset, start);
    code_.line("{}_own = ({}) - block() * {};", array.buffer.name, start,
               plan_.shape.share(program_.variables[array.variable].group));
  }

  /// A test puts back each state that it changes: from the network's memory if it works on a copy,
  /// and otherwise from a backup.
  void undo_trial() {
    transfer(true, [&](int variable, bool is_written) {
      return is_written && program_.variables[variable].kind == Variable::Kind::state;
    });
    for (const auto& [name, array] : placement_.arrays) copy_backup(array, false);
    code_.line("seat.meet();");
  }

  void copy_backup(const PlacedArray& array, bool saves) {
    if (!array.backup) return;
    code_.line(fmt::runtime(saves ? "copy(memory + {0}, memory + {1}, {2}, block(), blocks);"
                                  : "copy(memory + {1}, memory + {0}, {2}, block(), blocks);"),
               offset_in_memory(layout_, *array.backup), offset_in_memory(layout_, array.buffer),
               size_in_memory(layout_, array.buffer));
  }

  /// The first that is not finite is reported.
  void check_states() {
    code_.line("bool is_settled = !launch.checks_state;");
    for (int variable = 0; variable < plan_.model_variables; ++variable) {
      const Variable& own = program_.variables[variable];
      if (own.kind == Variable::Kind::state && own.is_declared())
        code_.line("is_settled = is_settled || seat.check({}, {{{}}});", variable,
                   rectangle_of(variable));
    }
  }

  [[nodiscard]] std::string rectangle_of(int variable) const {
    const int group = program_.variables[variable].group;
    const Group& own = program_.groups[group];
    const std::string offset = offset_in_memory(layout_, layout_.buffer_of(program_, variable));
    if (layout_.fields(group) > 1)
      return fmt::format("{} + {}, {}, {}, 1", offset, layout_.field_of(variable),
                         writer_.count_of(group), layout_.fields(group));
    if (own.sparse) return fmt::format("{}, 1, 0, {}", offset, writer_.count_of(group));
    if (own.kind != Group::Kind::synapses)
      return fmt::format("{}, 1, 0, {}", offset, plan_.cells(group));
    std::string matrix = fmt::format("{}, {}, {}, {}", offset, plan_.cells(own.from),
                                     plan_.stride(group), plan_.cells(own.to));
    const int mask = layout_.mask_of(group);
    if (mask == none) return matrix;
    return fmt::format("{}, {}, {}", matrix, layout_.place_of(layout_.buffer_of(program_, mask)),
                       layout_.row_size(program_, mask));
  }

  Writer& writer_;
  Code& code_;
  const Plan& plan_;
  const Program& program_;
  const Layout& layout_;
  const Placement& placement_;
};

}  // namespace

void write_launch(Writer& writer) { LaunchWriter(writer).write(); }

}  // namespace spikevote::compile
