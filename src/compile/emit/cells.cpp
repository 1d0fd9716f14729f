// The code for shared statements and for loops over cells.

#include "compile/emit/registers.hpp"
#include "compile/schedule/accesses.hpp"

namespace spikevote::compile {
namespace {

class CellLoop {
 public:
  CellLoop(Writer& writer, const Loop& loop)
      : writer_(writer),
        code_(writer.code),
        plan_(writer.plan),
        loop_(loop),
        statements_(loop.statements()),
        values_(writer),
        registers_(writer, loop.group, statements_) {}

  void write() {
    values_.population = loop_.group;
    if (!plan_.shape.target.gpu || slots_of(plan_, loop_.group) > 4)
      values_.hoist(roots_of(statements_), on::moment);
    if (slots_of(plan_, loop_.group) > 1 && !plan_.team.is_lane())
      values_.hoist_fixed(roots_of(statements_));
    plan_.shape.target.gpu ? find_own_words() : declare_own_bits();
    writer_.open_cells(loop_.group);
    registers_.load(values_);
    for_each_guarded(writer_, values_, statements_, [&](std::size_t k, const std::string& guard) {
      write_line(loop_.lines[k], guard);
    });
    registers_.store(values_);
    code_.close(");");
    for (const auto& [line, own] : own_bits_)
      code_.line("publish({}, {}, block());", own, words_of(*line));
  }

 private:
  using Kind = Statement::Kind;

  /// Whether it sets marks, or a row of a ring of bits.
  [[nodiscard]] bool writes_bits(const Statement& statement) const {
    return statement.kind == Kind::mark || (statement.kind == Kind::write_ring &&
                                            writer_.layout.holds_bits(statement.sets[0].variable));
  }

  /// Those that a line of bits goes to.
  [[nodiscard]] std::string words_of(const Loop::Line& line) const {
    const Statement& statement = line.statement;
    return statement.kind == Kind::mark
               ? writer_.marks(line.events)
               : row_of(statement.sets[0].variable, statement, Expressions(writer_));
  }

  /// A warp's words lie at fixed distances from its first, which a GPU's compiler doesn't see.
  void find_own_words() {
    if (plan_.team.is_lane()) return;
    for (const Loop::Line& line : loop_.lines) {
      if (!writes_bits(line.statement)) continue;
      const std::string words = words_of(line);
      own_words_[&line] = writer_.fresh_name();
      code_.line("int* const {} = own_word<{}>({}, block() * {});", own_words_[&line],
                 plan_.schedule.first_threads[loop_.group], words, plan_.share(loop_.group));
    }
  }

  /// The bits of a CPU's threads lie so close together that their cache lines would move between
  /// the cores throughout the loop. So each thread collects its own, and stores them afterwards.
  void declare_own_bits() {
    if (plan_.team.blocks == 1) return;
    Accesses accesses = accesses_of(plan_, loop_);
    for (const Loop::Line& line : loop_.lines) {
      const Statement& statement = line.statement;
      if (!writes_bits(statement)) continue;
      if (statement.kind == Kind::write_ring &&
          accesses[{statement.sets[0].variable}].read != Scope::nobody)
        continue;
      own_bits_[&line] = writer_.fresh_name();
      code_.line("int {}[{}];", own_bits_[&line], plan_.share(loop_.group) / 32);
    }
  }

  void store_in(const Loop::Line& line, const char* store, const std::string& place,
                const std::string& value) {
    if (const auto first = own_words_.find(&line); first != own_words_.end())
      return code_.line("{}({} + slot * warps, 0, {});", store, first->second, value);
    const auto own = own_bits_.find(&line);
    if (own == own_bits_.end()) return code_.line("{}({}, i, {});", store, place, value);
    code_.line("mark({}, Lanes{{slot * warp_width}}, {});", own->second, value);
  }

  void write_line(const Loop::Line& line, const std::string& guard) {
    const Statement& statement = line.statement;
    if (statement.kind == Kind::mark) return mark(line);
    if (statement.kind == Kind::gather) return dense_gather(line);
    if (statement.kind == Kind::watch) return watch(statement);
    if (statement.kind == Kind::tally) return tally(statement);
    if (statement.kind == Kind::read_ring) return read_ring(statement);
    if (statement.kind != Kind::assign) return write_ring(line);
    write_assignment(
        writer_, values_, statement, [&](int variable) { return registers_.name(variable); },
        guard);
  }

  void mark(const Loop::Line& line) {
    const EventList& events = plan_.schedule.lists[line.events];
    const std::string has_event = writer_.fresh_name();
    const std::string condition = Expressions(values_).truth(events.condition);
    code_.line("const auto {} = both(below(i, {}), {});", has_event, plan_.cells(loop_.group),
               condition);
    store_in(line, "mark", writer_.marks(line.events), has_event);
    for (const int variable : events.prefetched)
      code_.line("if ({}) prefetch({}, {});", has_event, writer_.row(variable, "i"),
                 writer_.layout.row_size(plan_.program, variable));
    if (plan_.shape.target.gpu && plan_.team.has_crews && plan_.team.blocks == 1)
      prefetch_starts(line.events, has_event);
  }

  /// Where an event's sparse synapses start can be on its way while the list is made.
  void prefetch_starts(int list, const std::string& has_event) {
    std::set<std::string> calls;
    for_each_loop(plan_.schedule.step, [&](const Loop& visit) {
      if (visit.kind != Loop::Kind::synapses || visit.events != list ||
          !plan_.program.groups[visit.group].sparse)
        return;
      calls.insert(fmt::format("prefetch({}.{});", writer_.sparse(visit.group),
                               visit.by_column ? "column_starts + i" : "cuts_of(i, 0)"));
    });
    if (calls.empty()) return;
    code_.open("if ({})", has_event);
    for (const std::string& call : calls) code_.line("{}", call);
    code_.close();
  }

  void tally(const Statement& statement) {
    const std::string condition = Expressions(values_).truth(statement.condition);
    const std::string term = Expressions(values_).number(statement.sets[0].value);
    code_.line("if ({}) add_to({} + i, {});  // line {}", condition,
               writer_.array(statement.sets[0].variable), term, writer_.line_of(statement));
  }

  void watch(const Statement& statement) {
    const int variable = plan_.program.graph[statement.count].id;
    const std::string value = registers_.name(variable);
    for (const auto& [watched, pieces] : plan_.watch.values) {
      for (const auto& [first, end, offset] : watched == variable ? pieces : decltype(pieces)())
        code_.line("watcher.keep<{}, {}>({}, i, {});", first, end, offset, value);
    }
    for (const auto& [watched, are_bits, offset] : plan_.watch.spikes) {
      if (watched != variable) continue;
      code_.line(
          fmt::runtime(are_bits
                           ? "mark(reinterpret_cast<int*>(watcher.spikes()) + {}, i, {} != 0.0F);"
                           : "store(watcher.spikes() + {}, i, {});"),
          offset, value);
    }
  }

  [[nodiscard]] std::string row_of(int ring, const Statement& statement, Expressions values) const {
    return writer_.row(ring, fmt::format("index_of({})", values.number(statement.count)));
  }

  void read_ring(const Statement& statement) {
    const std::string row = row_of(statement.ring, statement, values_);
    code_.line(fmt::runtime(writer_.layout.holds_bits(statement.ring)
                                ? "set({}, number(is_marked({}, i)));"
                                : "set({}, at({}, i));"),
               registers_.name(statement.sets[0].variable), row);
  }

  void write_ring(const Loop::Line& line) {
    const Statement& statement = line.statement;
    const auto [ring, value] = statement.sets[0];
    const bool is_bit = writer_.layout.holds_bits(ring);
    const char* store = is_bit ? "store_bits" : "store";
    Expressions values = values_;
    const std::string text = is_bit ? fmt::format("both(below(i, {}), {})",
                                                  plan_.cells(loop_.group), values.truth(value))
                                    : values.number(value);
    if (statement.kind == Kind::write_ring)
      return store_in(line, store, row_of(ring, statement, values_), text);
    if (statement.count != none)
      return code_.line("for (int row = 0; row < index_of({}); ++row) store({}, i, {});",
                        values.number(statement.count), writer_.row(ring, "row"), text);
    code_.line("for (Wide row = 0; row + {0} <= {1}; row += {0}) {2}({3} + row, i, {4});",
               writer_.layout.row_size(plan_.program, ring),
               size_in_memory(writer_.layout, writer_.placement.of({ring}).buffer), store,
               writer_.array(ring), text);
  }

  void dense_gather(const Loop::Line& line) {
    const Statement& statement = line.statement;
    const std::string result = registers_.name(statement.sets[0].variable);
    const std::string fold = fold_name(statement.fold);
    Expressions values = values_;
    values.hoist(statement.roots(), on::moment | on::cell);
    if (line.events != none) {
      code_.open("set({}, fold_events<{}>({}, [&](int pre)", result, fold,
                 writer_.event_list(line.events));
      code_.line("return {};", values.term_of(statement));
      return code_.close("));");
    }
    code_.line("set({}, {}::identity());", result, fold);
    code_.line("SPIKEVOTE_UNROLL");
    code_.open("for (int pre = 0; pre < {}; ++pre)",
               plan_.cells(plan_.program.groups[statement.group].from));
    const std::string term = values.term_of(statement);
    code_.line("set({0}, {1}::pair({0}, {2}));", result, fold, term);
    code_.close();
  }

  Writer& writer_;
  Code& code_;
  const Plan& plan_;
  const Loop& loop_;
  Statements statements_;
  Expressions values_;
  Registers registers_;
  std::map<const Loop::Line*, std::string> own_bits_;   ///< The arrays that collect them.
  std::map<const Loop::Line*, std::string> own_words_;  ///< The pointers to a warp's first.
};

}  // namespace

void write_cells(Writer& writer, const Loop& loop) { CellLoop(writer, loop).write(); }

void write_shared(Writer& writer, const Loop& loop) {
  const Statements statements = loop.statements();
  for (const Statement& statement : statements) {
    Expressions values(writer);
    if (statement.kind == Statement::Kind::watch) {
      const int variable = writer.plan.program.graph[statement.count].id;
      writer.code.line(
          "if (watcher.has_row() && seat.leads()) watcher.row()[{}] = {};",
          std::ranges::find(writer.plan.watch.values, variable, &Watch::Values::variable)
              ->pieces[0]
              .offset,
          writer.scalar(variable));
      continue;
    }
    if (statement.kind == Statement::Kind::write_ring) {
      const std::string value = values.number(statement.sets[0].value);
      writer.code.line("if (thread() == 0) {}[index_of({})] = {};",
                       writer.array(statement.sets[0].variable), values.number(statement.count),
                       value);
      continue;
    }
    for_each_guarded(writer, values, {&statement, 1},
                     [&](std::size_t /*k*/, const std::string& guard) {
                       write_assignment(
                           writer, values, statement,
                           [&](int variable) { return writer.scalar(variable); }, guard);
                     });
  }
}

}  // namespace spikevote::compile
