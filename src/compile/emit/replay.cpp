
#include "compile/emit/registers.hpp"

namespace spikevote::compile {
namespace {

void open_loop(Code& code, char counter, int count) {
  code.line("SPIKEVOTE_UNROLL");
  code.open("for (int {0} = 0; {0} < {1}; ++{0})", counter, count);
}

class DenseReplay {
 public:
  DenseReplay(Writer& writer, int group)
      : writer_(writer),
        code_(writer.code),
        graph_(writer.plan.program.graph),
        group_(group),
        tile_(writer.plan.deferrals.at(group).tile),
        deferral_(writer.plan.deferrals.at(group)),
        registers_(writer, group, deferral_.replay),
        values_(writer) {}

  void write() {
    if (deferral_.idle)
      code_.line("const Word driven = turns_with({}, recorded);",
                 writer_.array(graph_[deferral_.idle->driver].id));
    code_.open("for_each_tile<Listed, {}, {}, {}>(list, {}, [&](int row, int chunk)", tile_.rows,
               tile_.down, tile_.across, group_);
    if (deferral_.busy != none)
      code_.line("if (skips && all_zero<{}>({}, row)) return;", tile_.rows,
                 writer_.array(deferral_.busy));
    if (spares_rows())
      code_.line("const auto busy = several<{}>({}, row);", tile_.rows,
                 writer_.array(deferral_.busy));
    code_.line("int& place = {}[row / {} * {}LL + chunk];",
               writer_.array({group_, Resource::Kind::stamps}), tile_.rows, tile_.across);
    code_.line("Stamp stamp(place);");
    code_.line("if (Listed && stamp.turn == recorded) return;");
    if (deferral_.gathers_idle)
      code_.line("if (Listed && stamp.settled != 0 && driven >> stamp.turn == 0) return;");
    code_.line("const Lanes column = lanes_from(chunk * warp_width * {0}, {0});", tile_.columns);
    values_.pre = "(row + r)";
    values_.cell = "(column + c)";
    load();
    deferral_.idle ? turns_by_their_kinds() : all_turns();
    store();
    code_.line("stamp.save(place, Listed ? recorded : 0, {});",
               deferral_.idle && deferral_.idle->stays_settled);
    code_.close(");");
  }

 private:
  /// A turn runs the statement that can idle, leaves it out, or finds whether it has settled.
  enum class Turn : std::uint8_t { driven, idle, settling };

  /// The loop over a tile's columns is 0, and that over its rows 1.
  template <class Body>
  void in_loops(int first, int end, Body body) {
    for (int k = first; k < end; ++k)
      open_loop(code_, "cr"[k], k == 0 ? tile_.columns : tile_.rows);
    body();
    for (int k = first; k < end; ++k) code_.close();
  }

  [[nodiscard]] std::string name(int variable) const {
    return registers_.name(variable) + "[r][c]";
  }
  /// Whether a busy tile is likely to have rows that aren't, which then needn't go to and from
  /// memory.
  [[nodiscard]] bool spares_rows() const {
    return writer_.plan.shape.target.gpu && deferral_.busy != none && deferral_.settled == none;
  }

  template <class Body>
  void in_busy_rows(Body body) {
    in_loops(1, 2, [&] {
      if (spares_rows()) code_.line("if (busy[r] == 0) continue;");
      body();
    });
  }

  void load() {
    for (const auto& [variable, needs] : registers_.variables) {
      code_.line("Several<Value, {}> {}[{}] = {{}};", tile_.columns, registers_.name(variable),
                 tile_.rows);
      if (needs.node != none) values_.bind(needs.node, name(variable));
    }
    in_busy_rows([&] {
      for (const auto& [variable, needs] : registers_.variables) {
        if (writer_.plan.is_kept(variable))
          code_.line("{}[r] = several<{}>({}, column);", registers_.name(variable), tile_.columns,
                     writer_.row(variable, values_.pre));
      }
    });
  }

  void store() {
    in_busy_rows([&] {
      for (const auto& [variable, needs] : registers_.variables) {
        if (needs.stores && writer_.plan.is_kept(variable))
          code_.line("store({}, column, {}[r]);", writer_.row(variable, values_.pre),
                     registers_.name(variable));
      }
    });
  }

  /// What the cells recorded in this turn.
  void recall() {
    const std::vector<NodeId> roots = roots_of(deferral_.replay);
    for (const NodeId id : graph_.schedule(roots)) {
      const Node& node = graph_[id];
      if (node.op != Op::load || !writer_.plan.history_rows.contains(node.id) ||
          node.members() == 0)
        continue;
      const bool of_rows = node.members() == on::pre;
      const std::string past = writer_.fresh_name();
      code_.line("const auto {} = several<{}>({}, {});", past, of_rows ? tile_.rows : tile_.columns,
                 writer_.row(node.id, "turn"), of_rows ? "row" : "column");
      values_.bind(id, past + (of_rows ? "[r]" : "[c]"));
    }
    values_.hoist(roots, on::moment);
  }

  void all_turns() {
    // Unrolling slows down anything more than one plain statement, which needs the registers.
    const bool is_plain = deferral_.replay.size() == 1 && deferral_.busy == none;
    code_.line("SPIKEVOTE_UNROLL_BY(Listed ? 1 : {})", is_plain ? 4 : 1);
    code_.open("for (int turn = stamp.turn; turn < recorded; ++turn)");
    turn(Turn::driven);
    code_.close();
  }

  /// Consecutive turns of one kind get a loop of their own, with no test inside.
  void turns_by_their_kinds() {
    const auto until = [&](const char* others, Turn kind) {
      code_.line("SPIKEVOTE_UNROLL_BY(Listed ? 1 : {})", deferral_.replay.size() <= 4 ? 4 : 1);
      code_.open("for (const int end = next_turn({}, turn, recorded); turn < end; ++turn)", others);
      turn(kind);
      code_.close();
    };
    code_.open("for (int turn = stamp.turn; turn < recorded;)");
    code_.open("if ((driven >> turn & 1U) != 0)");
    code_.line("stamp.settled = 0;");
    until("~driven", Turn::driven);
    code_.close();
    code_.open("else if (stamp.settled != 0)");
    until("driven", Turn::idle);
    code_.close();
    code_.open("else");
    turn(Turn::settling);
    code_.line("++turn;");
    code_.close();
    code_.close();
  }

  /// A condition is tested inside only the loops that it depends on.
  void turn(Turn kind) {
    const Expressions before = values_;
    recall();
    const Statements& statements = deferral_.replay;
    const auto depth = [&](const Statement& statement) {
      const Reach members = statement.condition == none ? 0 : graph_[statement.condition].members();
      return (members & on::pre) != 0 ? 2 : static_cast<int>(members != 0);
    };
    for (auto first = statements.begin(); first != statements.end();) {
      const int outer = depth(*first);
      const auto last = std::find_if(first, statements.end(),
                                     [&](const Statement& next) { return depth(next) != outer; });
      in_loops(0, outer, [&] {
        for_each_guarded(writer_, values_, {first, last},
                         [&](std::size_t k, const std::string& guard) {
                           const std::size_t index = first - statements.begin() + k;
                           if (kind != Turn::driven && deferral_.idle->statement == index)
                             return kind == Turn::idle ? void() : settle(statements[index]);
                           in_loops(outer, 2, [&] { assign(statements[index], guard); });
                         });
      });
      first = last;
    }
    values_.forget_since(before);
  }

  void assign(const Statement& statement, const std::string& guard = "") {
    write_assignment(
        writer_, values_, statement, [&](int variable) { return name(variable); }, guard);
  }

  void settle(const Statement& statement) {
    const std::string own = name(statement.sets[0].variable);
    code_.line("bool changed = false;");
    in_loops(0, 2, [&] {
      code_.line("const Value before = {};", own);
      assign(statement);
      code_.line("changed |= any(before != {});", own);
    });
    code_.line("stamp.settled = ballot(changed) == 0 ? 1 : 0;");
  }

  Writer& writer_;
  Code& code_;
  const Graph& graph_;
  int group_;
  const Deferral::Tile& tile_;
  const Deferral& deferral_;
  Registers registers_;
  Expressions values_;
};

/// A GPU's thread takes four synapses at once, each from its own stamp on.
void write_sparse_replay(Writer& writer, int group) {
  Code& code = writer.code;
  const Plan& plan = writer.plan;
  const Statements& statements = plan.deferrals.at(group).replay;
  const std::string synapses = writer.sparse(group);
  const Registers registers(writer, group, statements);
  const auto name = [&](int variable) { return registers.name(variable) + "[c]"; };
  Expressions values(writer);
  values.synapse = "(k + 32 * c)";
  values.pre = fmt::format("{}.pre[{}]", synapses, values.synapse);
  values.cell = fmt::format("{}.post[{}]", synapses, values.synapse);

  code.open("for (int k = 128 * warp() + lane(), end = {}; k < end; k += 128 * warps)",
            writer.count_of(group));
  code.line("int first[4];");
  for (const auto& [variable, needs] : registers.variables) {
    code.line("float {}[4] = {{}};", registers.name(variable));
    if (needs.node != none) values.bind(needs.node, name(variable));
  }
  open_loop(code, 'c', 4);
  code.line("first[c] = static_cast<int>(to_bits(at({})));", writer.stamp(group, values.synapse));
  for (const auto& [variable, needs] : registers.variables) {
    if (plan.is_kept(variable))
      code.line("{} = at({});", name(variable), values.synapse_place(variable));
  }
  code.close();
  code.line("SPIKEVOTE_UNROLL");
  code.open(
      "for (int turn = min(min(first[0], first[1]), min(first[2], first[3])); turn < recorded; "
      "++turn)");
  values.hoist(roots_of(statements), on::moment);
  open_loop(code, 'c', 4);
  code.line("if (turn < first[c]) continue;");
  for_each_guarded(writer, values, statements, [&](std::size_t k, const std::string& guard) {
    write_assignment(writer, values, statements[k], name, guard);
  });
  code.close();
  code.close();
  open_loop(code, 'c', 4);
  for (const auto& [variable, needs] : registers.variables) {
    if (needs.stores && plan.is_kept(variable))
      code.line("store({}, {});", values.synapse_place(variable), name(variable));
  }
  code.line("store({}, 0.0F);", writer.stamp(group, values.synapse));
  code.close();
  code.close();
}

}  // namespace

void write_replay(Writer& writer, int group) {
  const Group& own = writer.plan.program.groups[group];
  writer.code.line("template <bool Listed>");
  writer.code.open("SPIKEVOTE_MATH void replay_{}(int recorded, const int* list, bool skips) const",
                   identifier(own.name, group));
  own.sparse ? write_sparse_replay(writer, group) : DenseReplay(writer, group).write();
  writer.code.close();
}

}  // namespace spikevote::compile
