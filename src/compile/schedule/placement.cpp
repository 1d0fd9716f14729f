#include "compile/schedule/placement.hpp"

#include <algorithm>
#include <utility>

#include "support/portable.hpp"

namespace spikevote::compile {
namespace {

/// Calls action(node) for each that the code works out itself, or takes from the host.
template <class Action>
void for_each_node(const Graph& graph, const Statement& statement, Action action) {
  const auto is_leaf = [&](NodeId id) { return graph[id].is_fixed() || graph[id].op == Op::exact; };
  for (const NodeId id : graph.schedule(statement.roots(), is_leaf)) action(id);
}

class Placer {
 public:
  Placer(const Plan& plan, Layout& layout, Placement& placement)
      : plan_(plan),
        graph_(plan.program.graph),
        target_(plan.shape.target),
        layout_(layout),
        out_(placement) {}

  void place() {
    find_arrays();
    find_fixed_values();
    choose_inlining();
    keep_words();
    if (plan_.team.is_lane()) {
      for (auto& [name, array] : out_.arrays) array.home = Home::lane;
      return;
    }
    if (target_.gpu && plan_.purpose != Purpose::make) {
      count_uses(plan_.schedule.step, 1);
      fill_registers();
      fill_chip();
    }
    for (auto& [name, array] : out_.arrays) leave_in_memory(array);
  }

 private:
  void find_arrays() {
    for (const Loops* section : plan_.schedule.sections()) {
      for (const auto& [resource, access] : accesses_of(plan_, *section))
        note(resource, access, section == &plan_.schedule.step);
    }
    for (const std::vector<int>& picked : {plan_.probed, plan_.watch.picked()}) {
      for (const int variable : picked) note({variable}, {.read = Scope::team}, false);
    }
    for (const Loops* section : plan_.schedule.sections()) {
      for_each_loop(*section, [&](const Loop& loop) {
        if (loop.crew.is_flat && loop.crew.adds_in_order)
          note({0, Resource::Kind::claims}, {.write = Scope::block}, true);
      });
    }
    for (const language::Result& result : plan_.program.results) {
      for (const int variable : {result.value, result.counts}) out_.scalars.try_emplace(variable);
    }
    for (int group = 0; group < std::ssize(plan_.program.groups); ++group) {
      if (plan_.program.groups[group].sparse) out_.sparse_groups.insert(group);
    }
  }

  void note(Resource resource, Access access, bool in_step) {
    if (resource.kind == Resource::Kind::wiring) return;
    const int variable = resource.kind == Resource::Kind::variable ? resource.index : none;
    if (plan_.schedule.local.contains(variable)) return;
    if (variable != none && plan_.program.group_of(variable).kind == Group::Kind::shared &&
        !plan_.history_rows.contains(variable)) {
      out_.scalars[variable] |= access.write != Scope::nobody;
      return;
    }
    const PlacedArray fresh = variable != none ? array_of(variable) : helper_array(resource);
    PlacedArray& array = out_.arrays.try_emplace(fresh.buffer.name, fresh).first->second;
    out_.names[resource] = fresh.buffer.name;
    if (variable != none && (array.variable == none || is_state(variable)))
      array.variable = variable;
    array.access.add(access);
    if (in_step && !plan_.tallies.contains(variable)) array.in_step.add(access);
  }

  /// A branch is guessed to be taken in one step of four.
  void count_uses(const Loops& loops, double share) {
    for (const Loop& loop : loops) {
      for (const auto& [resource, access] : accesses_of(plan_, loop)) {
        const auto name = out_.names.find(resource);
        for (const Scope scope : {access.read, access.write}) {
          if (name != out_.names.end() && scope != Scope::nobody)
            out_.arrays.at(name->second).uses += share;
        }
      }
      count_uses(loop.body, share / 4);
      count_uses(loop.otherwise, share / 4);
    }
  }

  [[nodiscard]] bool is_state(int variable) const {
    return variable != none && plan_.program.variables[variable].kind == Variable::Kind::state;
  }

  /// The plans of one model share a layout, in which their own arrays must differ.
  [[nodiscard]] std::string own_name(const std::string& name) const {
    return name +
           std::array{"_m", "", "_t", "_a", "_rl", "_rt"}.at(static_cast<int>(plan_.purpose));
  }

  [[nodiscard]] PlacedArray array_of(int variable) const {
    PlacedArray array{layout_.buffer_of(plan_.program, variable)};
    Buffer& buffer = array.buffer;
    if (variable >= plan_.model_variables) buffer.name = own_name(buffer.name);
    if (const auto rows = plan_.history_rows.find(variable); rows != plan_.history_rows.end()) {
      buffer.size = round_up<std::size_t>(buffer.size * rows->second, 32);
    } else if (plan_.program.group_of(variable).kind == Group::Kind::population &&
               !buffer.grows()) {
      array.population = plan_.program.variables[variable].group;
    }
    return array;
  }

  [[nodiscard]] PlacedArray ints(int group, int number, const char* role, std::size_t size) const {
    return {{own_name(identifier(plan_.program.groups[group].name, number) + role),
             round_up<std::size_t>(size, 32), none, none, Buffer::Type::ints}};
  }

  PlacedArray helper_array(Resource resource) {
    const int index = resource.index;
    if (resource.kind == Resource::Kind::stamps) {
      if (plan_.program.groups[index].sparse) return {layout_.records(index)};
      const Deferral::Tile& tile = plan_.deferrals.at(index).tile;
      return ints(index, index, "_stamps", static_cast<std::size_t>(tile.down) * tile.across);
    }
    if (resource.kind == Resource::Kind::mail)
      return ints(plan_.program.variables[index].group, index, "_mail",
                  std::size_t{generated::mail_words} * plan_.team.blocks);
    if (resource.kind == Resource::Kind::claims) {
      PlacedArray claims = ints(index, index, "_claims", Placement::claims);
      claims.for_each_block = true;
      return claims;
    }
    const int population = plan_.schedule.lists[index].population;
    if (resource.kind == Resource::Kind::marks)
      return ints(population, index, "_marks",
                  (plan_.team.blocks > 1 ? 2 : 1) * words_for(plan_.stride(population)));

    PlacedArray list =
        ints(population, index, "_events", plan_.cells(population) + generated::first_event);
    list.for_each_block = true;
    if (!target_.gpu || (plan_.cells(population) <= 1024 && !plan_.schedule.lists[index].is_posted))
      return list;
    PlacedArray overflow = list;
    out_.overflows[index] = overflow.buffer.name += "_overflow";
    out_.arrays.try_emplace(overflow.buffer.name, overflow);
    list.buffer.size =
        generated::first_event + Placement::near_events + 32;  // And a count for each warp.
    return list;
  }

  void find_fixed_values() {
    const auto add = [&](NodeId id, FixedValue::Part part, int place = 0) {
      out_.fixed_slots.try_emplace({id, part, place}, out_.fixed_slots.size());
    };
    const auto is_fixed = [&](NodeId id) { return graph_[id].is_fixed(); };
    const auto look_at = [&](NodeId id) {
      for (int k = 0; k < numerics::formula_floats && graph_[id].op == Op::formula; ++k)
        add(none, FixedValue::Part::code, graph_[id].id * numerics::formula_floats + k);
      if (is_fixed(id) && graph_[id].op != Op::literal) add(id, FixedValue::Part::whole);
      if (is_fixed(id) || graph_[id].op != Op::exact) return;
      for (const NodeId part : graph_.schedule({id}, is_fixed)) {
        if (!is_fixed(part) ||
            (graph_[part].op == Op::literal && std::isfinite(graph_[part].exact)))
          continue;
        add(part, FixedValue::Part::high_bits);
        add(part, FixedValue::Part::low_bits);
      }
    };
    for (const Loops* section : plan_.schedule.sections()) {
      for_each_loop(*section, [&](const Loop& loop) {
        for (const Loop::Line& line : loop.lines) for_each_node(graph_, line.statement, look_at);
      });
    }
    for (const auto& [group, deferral] : plan_.deferrals) {
      for (const Statement& statement : deferral.replay) for_each_node(graph_, statement, look_at);
    }
  }

  /// Only an inlined step can keep values in registers from one step to the next. A thread needs
  /// about 80 for its work, and a dense replay all that it can get.
  void choose_inlining() {
    const auto copies_for = [&](const Loops& loops) {
      return plan_.team.is_lane() ? runs_among(loops) : std::min(runs_among(loops), 1);
    };
    int copies = copies_for(plan_.schedule.trial);
    for_each_loop(plan_.schedule.trial, [&](const Loop& loop) {
      if (loop.is(Statement::Kind::repeat)) copies += copies_for(loop.body);
    });
    out_.inlines_step = copies <= 4 && (target_.gpu || plan_.team.is_lane());
    if (out_.inlines_step && plan_.team.roomy && plan_.deferrals.empty())
      spare_registers_ = std::min(0x10000 / plan_.team.threads, 192) - 80;
  }

  bool take_registers(int count) {
    if (count > spare_registers_) return false;
    spare_registers_ -= count;
    return true;
  }

  void keep_words() {
    std::map<std::pair<int, int>, NodeId> draws;
    for_each_loop(plan_.schedule.step, [&](const Loop& loop) {
      if (loop.kind != Loop::Kind::cells || !plan_.options.hoist) return;
      for (const Loop::Line& line : loop.lines) {
        for_each_node(graph_, line.statement, [&](NodeId id) {
          const Node& node = graph_[id];
          const bool takes_one_word = node.op == Op::uniform || node.op == Op::chance ||
                                      node.op == Op::poisson || node.op == Op::binomial;
          if (takes_one_word && node.members() == on::cell && draws.size() < 4)
            draws.try_emplace({node.id, loop.group}, id);
        });
      }
    });
    for (const auto& [key, id] : draws) keep_words(key, id, draws.size() > 2);
  }

  /// Words take five registers for each slot, bytes one, and outcomes an eighth.
  void keep_words(std::pair<int, int> key, NodeId id, bool are_many) {
    const Node& node = graph_[id];
    const int slots = slots_of(plan_, key.second);
    const bool is_plain_chance = node.op == Op::chance &&
                                 graph_[node.operands[0]].op == Op::steps &&
                                 graph_.is(node.operands[1], 0);
    if (target_.gpu && is_plain_chance && slots <= 256 &&
        graph_[node.operands[language::first_argument]].is_fixed()) {
      out_.kept_outcomes[key] = id;
      spare_registers_ -= divide_up(slots, 8);
      return;
    }
    int room = is_plain_chance ? 64 : 1024;
    if (target_.gpu) room = is_plain_chance && are_many ? 0 : 1;
    if (target_.gpu && plan_.team.is_lane()) room = 4;
    if (slots <= room || (!is_plain_chance && slots <= 4 && take_registers(5 * slots))) {
      out_.kept_words[key] = slots;
    } else if (is_plain_chance && slots <= (target_.gpu ? 16 : 8192)) {
      out_.kept_bytes[key] = id;
      spare_registers_ -= slots;
    }
  }

  /// They take what only its own cell uses: first the bits, and then what is used most.
  void fill_registers() {
    std::vector<PlacedArray*> wanted;
    for (auto& [name, array] : out_.arrays) {
      if (array.population != none && array.access.widest() == Scope::thread &&
          array.in_step.widest() != Scope::nobody && slots_of(plan_, array.population) <= 16)
        wanted.push_back(&array);
    }
    const auto is_binary = [&](const PlacedArray* array) {
      return plan_.shape.binary.contains(array->variable);
    };
    std::ranges::stable_sort(wanted, {}, [&](const PlacedArray* array) {
      return std::pair(!is_binary(array), -array->uses);
    });
    for (PlacedArray* array : wanted) {
      const int slots = slots_of(plan_, array->population);
      const bool as_bits = is_binary(array) && slots > 2;
      if (take_registers(as_bits ? 1 : slots))
        array->home = as_bits ? Home::flags : Home::registers;
    }
  }

  [[nodiscard]] bool is_bulk(const PlacedArray& array) const {
    return array.variable != none && array.buffer.size > 1024 &&
           plan_.program.group_of(array.variable).kind == Group::Kind::synapses;
  }

  [[nodiscard]] bool can_be_on_chip(const PlacedArray& array) const {
    if (array.is_copy() || array.in_step.widest() == Scope::nobody || array.buffer.grows())
      return false;
    return plan_.team.blocks == 1 || array.for_each_block ||
           (array.population != none && array.access.widest() < Scope::team);
  }

  /// Many synapses get room only while 1,024 threads still fit a multiprocessor. A column's
  /// synapses each hold a line of the L1 cache while they are awaited, and that cache has only what
  /// shared memory leaves over.
  [[nodiscard]] std::size_t chip_bytes_with(const PlacedArray& array, bool has_columns) const {
    const std::size_t all = target_.shared_bytes;
    if (is_bulk(array) && !plan_.team.roomy) return std::min(all, all / 1024 * plan_.team.threads);
    return has_columns && array.in_step.widest() == Scope::thread ? all / 7 * 6 : all;
  }

  /// Shared memory takes what the step uses. First comes what threads pass to each other, from the
  /// smallest up, then their own values, from the most used down, and last many synapses.
  void fill_chip() {
    std::vector<PlacedArray*> wanted;
    for (auto& [name, array] : out_.arrays) {
      if (can_be_on_chip(array)) wanted.push_back(&array);
    }
    std::ranges::stable_sort(wanted, {}, [&](const PlacedArray* array) {
      const bool is_own = array->in_step.widest() == Scope::thread;
      return std::tuple(is_bulk(*array), is_own, is_own ? -array->uses : 0, array->buffer.size);
    });
    std::size_t& used = out_.chip_floats;
    out_.fixed_on_chip =
        out_.fixed_slots.size() <= std::min<std::size_t>(1024, target_.shared_bytes / 8);
    // The compiler would keep offsets from memory in registers, and so run out of those.
    if (out_.fixed_on_chip && layout_.growing_buffers() <= 128)
      out_.extents_on_chip = layout_.growing_buffers();
    if (out_.fixed_on_chip)
      used = round_up<std::size_t>(out_.extents_offset() + 2 * out_.extents_on_chip, 32);
    bool has_columns = false;
    for_each_loop(plan_.schedule.step, [&](const Loop& loop) {
      has_columns |= loop.by_column && plan_.program.groups[loop.group].sparse;
    });
    for (PlacedArray* array : wanted) {
      const std::size_t size =
          array->buffer.size / (array->population != none ? plan_.team.blocks : 1);
      if ((used + size + 32) * sizeof(float) > chip_bytes_with(*array, has_columns)) continue;
      array->home = Home::chip;
      array->chip_offset = std::exchange(used, used + size);
    }
    for (auto& [name, array] : out_.arrays) {
      if (!plan_.futures.contains(array.variable)) continue;
      const std::size_t size =
          array.buffer.size / plan_.team.blocks * plan_.shape.lengths[array.buffer.ring].delay_rows;
      if ((used + size + 32) * sizeof(float) > target_.shared_bytes / (plan_.team.roomy ? 1 : 4))
        continue;
      array.chip_room = size;
      array.chip_offset = std::exchange(used, used + size);
    }
    used += 32;
    const std::size_t fitting = target_.shared_bytes / (used * sizeof(float) + 1024);
    if (!plan_.team.roomy)
      out_.blocks_at_once =
          static_cast<int>(std::clamp<std::size_t>(fitting, 1, 1024 / plan_.team.threads));
  }

  void leave_in_memory(PlacedArray& array) {
    if (array.is_copy()) return;
    if (array.variable != none && plan_.is_common(array.variable) && !array.buffer.grows())
      array.home = Home::common;
    Buffer whole = array.buffer;
    if (array.for_each_block) whole.size *= plan_.team.blocks;
    layout_.place(whole);
    if (!discards(plan_.purpose) || !is_state(array.variable) ||
        array.access.write == Scope::nobody)
      return;
    whole.name += "_before";
    layout_.place(whole);
    array.backup = whole;
  }

  const Plan& plan_;
  const Graph& graph_;
  const Target& target_;
  Layout& layout_;
  Placement& out_;
  int spare_registers_ = 0;
};

}  // namespace

Placement::Placement(const Plan& plan, Layout& layout) { Placer(plan, layout, *this).place(); }

int slots_of(const Plan& plan, int population) {
  if (plan.team.is_lane()) return plan.cells(population);
  return divide_up(plan.share(population),
                   plan.shape.target.gpu ? plan.team.threads : plan.shape.target.width);
}

}  // namespace spikevote::compile
