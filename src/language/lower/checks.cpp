// Finds an index that is out of range, a gap in a table and an `assert` that fails.
//
// Each check has a code (see fault_codes.hpp). Where a checked value goes into a temporary, such as
// a `let`, its code goes into another beside it, since the value may never be used. Where it is
// used, each member notes its first fault. The notes are looked at when the trial ends.
//
//     x = rates[k, 0]        becomes     fault = fault if fault else code(k, rows(rates))
//                                        x = rates[k, 0]
//
// A check that parameters show to be needless is switched off, with its variables.

#include <algorithm>
#include <utility>

#include "language/ir/builder.hpp"
#include "language/lower/bounds.hpp"
#include "language/lower/fault_codes.hpp"
#include "language/lower/lower.hpp"
#include "language/lower/usage.hpp"

namespace spikevote::language {
namespace {

class CheckAdder {
 public:
  explicit CheckAdder(Program& program)
      : program_(program), graph_(program.graph), zero_(graph_.literal(0)) {}

  void run() {
    note_fixed_draws(program_.step, graph_.literal(1));
    for (int section = 0; Statements* statements : program_.sections()) {
      lifetime_ = static_cast<Variable::Kind>(std::min(section++, 2));
      replace_statements(*statements, [&](Statement& statement, Statements& out) {
        check(statement, {program_, out, statement.at});
      });
    }
    for (const auto& [owner, note] : notes_) {
      Statements& first = program_.section_for(program_.variables[note].kind);
      first.insert(first.begin(), {Statement::Kind::assign, 0, owner.second, {{note, zero_}}});
    }
    replace_statements(program_.trial, [&](Statement& statement, Statements& out) {
      look_before(statement, out);
      out.push_back(std::move(statement));
    });
    look_at_notes(program_.trial);
  }

 private:
  using Codes = std::map<int, NodeId>;  ///< By check.

  /// These are checked for each sweep point, before anything runs.
  void note_fixed_draws(const Statements& statements, NodeId reached) {
    const auto is_fixed_draw = [&](NodeId id) {
      const Node& node = graph_[id];
      return (node.op == Op::chance || node.op == Op::poisson || node.op == Op::binomial) &&
             graph_[node.operands.back()].is_fixed();
    };
    for (const Statement& statement : statements) {
      for (const NodeId root : statement.roots()) {
        for (const auto& [id, used] : uses_within(program_, root, is_fixed_draw, true)) {
          const NodeId is_drawn = graph_.both(reached, used);
          const Node& draw = graph_[id];
          program_.fixed_draws.push_back({draw.op, draw.at, draw.operands.back(), is_drawn});
        }
      }
      const NodeId condition = statement.condition;
      const bool known = condition != none && graph_[condition].is_fixed();
      note_fixed_draws(statement.body, known ? graph_.both(reached, condition) : reached);
      note_fixed_draws(
          statement.otherwise,
          known ? graph_.both(reached, graph_.make(Op::logical_not, condition)) : reached);
    }
  }

  NodeId index_code(NodeId index, NodeId size) {
    const NodeId whole = graph_.make(Op::round, index);
    const NodeId too_high = graph_.make(Op::select, graph_.make(Op::less, whole, size), zero_,
                                        graph_.make(Op::minimum, whole, graph_.literal(3e38)));
    const NodeId too_low = graph_.make(
        Op::minimum, graph_.make(Op::multiply, whole, graph_.literal(code::negative_scale)),
        graph_.literal(0.5));
    return graph_.make(Op::select, graph_.make(Op::less_equal, zero_, whole), too_high,
                       graph_.make(Op::select, graph_.make(Op::less, whole, zero_), too_low,
                                   graph_.literal(code::nan_index)));
  }

  /// The codes of one element or entry, where a statement reads it.
  Codes codes_of_read(NodeId id, const Statement& statement) {
    const Node node = graph_[id];
    const auto [known, is_new] = reads_.try_emplace({id, statement.at, statement.group});
    if (!is_new) return known->second;
    Codes& codes = known->second;
    const int subject = node.op == Op::element ? node.id : program_.table_of(node);
    const auto add = [&](Check::Kind kind, NodeId is_needed, NodeId code) {
      const int check = program_.add_check({kind, std::max(node.at, statement.at), subject});
      needed_if_[check] = program_.add_switch(is_needed);
      codes[check] = code;
    };
    const auto add_index = [&](Check::Kind kind, NodeId index, NodeId size) {
      add(kind, may_be_outside(program_, index, size, statement.group), index_code(index, size));
    };
    const auto fact = [&](Op op) { return graph_.add({.op = op, .id = subject}); };
    auto [row, column, layer] = node.first_three();
    if (node.op == Op::element) {
      add_index(Check::Kind::cell_index, row, graph_.parameter(program_.group_of(node.id).cells));
      return codes;
    }
    NodeId is_no_gap = graph_.make(Op::equal, id, id);
    const auto add_table_index = [&](Check::Kind kind, NodeId index, Op size) {
      add_index(kind, index, fact(size));
      is_no_gap = graph_.make(Op::logical_or, is_no_gap, index_code(index, fact(size)));
    };
    if (node.op == Op::edge) {
      column = std::exchange(
          row, graph_.add({.op = Op::edge_row, .id = node.id, .reach = on::member | on::network}));
    } else {
      add_table_index(Check::Kind::row, row, Op::rows);
    }
    if (node.op == Op::events) {
      add_index(Check::Kind::event_cell, layer, graph_.literal(3e38));
      return codes;
    }
    add_table_index(Check::Kind::column, column, Op::columns);
    if (layer != none) add_table_index(Check::Kind::layer, layer, Op::depth);

    // A gap's code is its place in the table, counted from 1.
    const NodeId place = graph_.make(
        Op::add, graph_.make(Op::multiply, graph_.make(Op::round, row), fact(Op::columns)),
        graph_.make(Op::add, graph_.make(Op::round, column), graph_.literal(1)));
    add(Check::Kind::gap, fact(Op::has_gaps), graph_.make(Op::select, is_no_gap, zero_, place));
    return codes;
  }

  /// The codes that stand beside a temporary, as the same kind of node reads them.
  Codes codes_of_temporary(NodeId id) {
    Codes codes = beside_.at(graph_[id].id);
    for (auto& [check, code] : codes) {
      Node read = graph_[id];
      read.id = graph_[code].id;
      if (read.op == Op::total) read.fold = Fold::max;
      code = graph_.make(Op::maximum, graph_.add(read), zero_);  // No synapses give -infinity.
    }
    return codes;
  }

  /// The codes of all that an expression uses.
  Codes codes_of(NodeId root, const Statement& statement) {
    const auto is_read = [&](NodeId id) {
      const Op op = graph_[id].op;
      return op == Op::element || op == Op::entry || op == Op::edge || op == Op::events;
    };
    const auto is_checked = [&](NodeId id) {
      return is_read(id) ||
             (graph_[id].is(Operation::reads_variable) && beside_.contains(graph_[id].id));
    };
    Codes all;
    for (const auto& [id, used] : uses_within(program_, root, is_checked)) {
      for (auto [check, code] :
           is_read(id) ? codes_of_read(id, statement) : codes_of_temporary(id)) {
        code = graph_.make(Op::select, graph_.both(needed_if_.at(check), used), code, zero_);
        all[check] = all.contains(check) ? graph_.make(Op::maximum, all[check], code) : code;
      }
    }
    return all;
  }

  /// While a network is made, a whole group has one note. In a trial each member has its own.
  void note(const Codes& codes, int group, NodeId guard, Builder here) {
    for (auto [check, code] : codes) {
      here.needed_if = needed_if_.at(check);
      const bool in_trial = lifetime_ == Variable::Kind::trial_state;
      if (!in_trial) code = graph_.make(Op::maximum, here.extreme(group, Fold::max, code), zero_);
      const auto [known, is_new] = notes_.try_emplace({check, in_trial ? group : outer_group});
      if (is_new) {
        known->second =
            program_.add_variable({lifetime_, known->first.second, "fault " + std::to_string(check),
                                   Variable::Role::helper, here.needed_if});
      }
      const NodeId earlier = program_.load(known->second);
      here.assign(known->second, graph_.make(Op::select, earlier, earlier, code), guard);
    }
  }

  void keep_beside(int temporary, const Codes& codes, NodeId guard, Builder here) {
    for (const auto& [check, code] : codes) {
      here.needed_if = needed_if_.at(check);
      beside_[temporary][check] =
          here.hold(program_.variables[temporary].group, code, "fault", guard);
    }
  }

  void check_gather(const Statement& gather, Builder here) {
    const auto [result, term] = gather.sets[0];
    // A condition that needs no check itself still spares the synapses that it rules out.
    const bool is_sound = codes_of(gather.condition, gather).empty();
    const NodeId among = is_sound ? gather.condition : none;
    const NodeId counted = is_sound ? term : graph_.make(Op::select, gather.condition, term, zero_);
    for (const auto& [check, code] : codes_of(counted, gather)) {
      here.needed_if = needed_if_.at(check);
      beside_[result][check] =
          here.fold({gather.group, among, true, gather.outgoing}, Fold::max, code);
    }
  }

  /// A pair whose `where` has a fault gets a synapse, so that there is a member to report it.
  void check_connect(Statement& connect, const Builder& here) {
    const Codes codes = codes_of(connect.condition, connect);
    for (const auto& [check, code] : codes) {
      const NodeId or_faulty =
          program_.groups[connect.group].has_repeats()
              ? graph_.make(Op::select, code, graph_.literal(1), connect.condition)
              : graph_.make(Op::logical_or, connect.condition, code);
      connect.condition =
          graph_.make(Op::select, needed_if_.at(check), or_faulty, connect.condition);
    }
    here.out.push_back(connect);
    note(codes, connect.group, none, here);
  }

  void check(Statement& statement, const Builder& here) {
    using Kind = Statement::Kind;
    if (statement.kind == Kind::connect) return check_connect(statement, here);
    const int group = statement.group;
    const NodeId guard = statement.is_control() ? none : statement.condition;
    if (statement.kind == Kind::gather) {
      check_gather(statement, here);
      return here.out.push_back(std::move(statement));
    }
    // A loop's condition is looked at again and again.
    note(codes_of(statement.condition, statement), group, none,
         {program_, statement.is_loop() ? statement.otherwise : here.out, statement.at});
    note(codes_of(statement.count, statement), group, guard, here);
    if (statement.kind == Kind::require) {
      needed_if_[statement.check] = graph_.literal(1);
      const bool has_cells = program_.groups[group].kind == Group::Kind::population;
      const NodeId cell = has_cells ? graph_.leaf(Op::index, on::cell) : zero_;
      const NodeId code = graph_.make(Op::select, statement.count, zero_,
                                      graph_.make(Op::add, cell, graph_.literal(1)));
      return note({{statement.check, code}}, group, guard, here);
    }
    for (const auto& [variable, value] : statement.sets) {
      const Variable::Kind kind = program_.variables[variable].kind;
      if (kind == Variable::Kind::temporary) {
        keep_beside(variable, codes_of(value, statement), guard, here);
      } else if (kind == Variable::Kind::result && variable == statement.sets[0].variable) {
        const NodeId counted = graph_.make(Op::select, statement.sets[1].value, value, zero_);
        note(codes_of(counted, statement), group, guard, here);
      } else {
        note(codes_of(value, statement), group, guard, here);
      }
    }
    here.out.push_back(std::move(statement));
  }

  /// An index that is NaN comes last, since it mostly follows from something else. A variable that
  /// is not finite will be looked for before it, but after the others.
  void look_at_notes(Statements& out) {
    std::array<Statements, 3> stops;
    for (const auto& [owner, note] : notes_) {
      const auto [check, group] = owner;
      const Check& own = program_.checks[check];
      const NodeId worst = Builder{program_, out, own.at, needed_if_.at(check)}.fold(
          {group}, Fold::max, program_.load(note));
      const auto stop = [&](NodeId code, bool last) {
        return Statement{.kind = Statement::Kind::stop,
                         .at = own.at,
                         .condition = code,
                         .check = owner.first,
                         .is_last_resort = last};
      };
      const NodeId is_number = graph_.make(Op::less, graph_.literal(code::nan_index), worst);
      const bool asserts = own.kind == Check::Kind::assertion || own.kind == Check::Kind::delay;
      stops.at(asserts ? 1 : 0)
          .push_back(stop(graph_.make(Op::select, is_number, worst, zero_), false));
      if (!asserts) stops[2].push_back(stop(graph_.make(Op::maximum, worst, zero_), true));
    }
    for (Statements& some : stops) std::ranges::move(some, std::back_inserter(out));
  }

  /// A fault is reported ahead of what it may have caused: a count out of range, or an `abandon`.
  void look_before(const Statement& statement, Statements& out) {
    if (statement.kind == Statement::Kind::stop) look_at_notes(out);
    if (!statement.is_loop()) return;
    const NodeId length = statement.length;
    if (graph_[length].is_fixed()) return;
    const NodeId is_sound = graph_.both(
        graph_.make(Op::less_equal, zero_, statement.count),
        graph_.make(Op::less_equal, statement.count, graph_.literal(most::trial_steps)));
    Statement branch{.kind = Statement::Kind::branch,
                     .at = statement.at,
                     .condition = graph_.make(Op::logical_not, is_sound)};
    look_at_notes(branch.body);
    out.push_back(std::move(branch));
  }

  Program& program_;
  Graph& graph_;
  NodeId zero_;
  Variable::Kind lifetime_ = Variable::Kind::constant;  ///< Of the notes in this section.
  std::map<std::tuple<NodeId, Offset, int>, Codes> reads_;
  std::map<int, NodeId> needed_if_;           ///< By check.
  std::map<int, Codes> beside_;               ///< By temporary. Each code is a load.
  std::map<std::pair<int, int>, int> notes_;  ///< Variables, by check and group.
};

}  // namespace

void add_checks(Program& program) { CheckAdder(program).run(); }

}  // namespace spikevote::language
