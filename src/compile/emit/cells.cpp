// The code for shared statements, for loops over cells, and for the lists of their events.

#include "compile/emit/registers.hpp"
#include "compile/schedule/accesses.hpp"
#include "support/portable.hpp"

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
    declare_own_bits();
    writer_.open_cells(loop_.group);
    registers_.load(values_);
    for_each_guarded(writer_, values_, statements_, [&](std::size_t k, const std::string& guard) {
      write_line(loop_.lines[k], guard);
    });
    registers_.store(values_);
    code_.close(");");
    for (const auto& [line, own] : own_bits_) {
      const Statement& statement = line->statement;
      code_.line("publish({}, {}, block());", own,
                 statement.kind == Kind::mark
                     ? writer_.marks(line->events)
                     : row_of(statement.sets[0].variable, statement, Expressions(writer_)));
    }
  }

 private:
  using Kind = Statement::Kind;

  /// The bits of a CPU's threads lie so close together that their cache lines would move between
  /// the cores throughout the loop. So each thread collects its own, and stores them afterwards.
  void declare_own_bits() {
    if (plan_.shape.target.gpu || plan_.team.blocks == 1) return;
    Accesses accesses = accesses_of(plan_, loop_);
    for (const Loop::Line& line : loop_.lines) {
      const Statement& statement = line.statement;
      const int ring = statement.kind == Kind::write_ring ? statement.sets[0].variable : none;
      const bool fills_a_row =
          ring != none && writer_.layout.holds_bits(ring) && accesses[{ring}].read == Scope::nobody;
      if (statement.kind != Kind::mark && !fills_a_row) continue;
      own_bits_[&line] = writer_.fresh_name();
      code_.line("int {}[{}];", own_bits_[&line], plan_.share(loop_.group) / 32);
    }
  }

  void store_in(const Loop::Line& line, const char* store, const std::string& place,
                const std::string& value) {
    const auto own = own_bits_.find(&line);
    if (own == own_bits_.end()) return code_.line("{}({}, i, {});", store, place, value);
    code_.line("mark({}, Lanes{{slot * warp_width}}, {});", own->second, value);
  }

  void write_line(const Loop::Line& line, const std::string& guard) {
    const Statement& statement = line.statement;
    if (statement.kind == Kind::mark) return mark(line);
    if (statement.kind == Kind::gather) return dense_gather(line);
    if (statement.kind == Kind::watch) return watch(statement);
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
  std::map<const Loop::Line*, std::string> own_bits_;  ///< The arrays that collect them.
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

void write_post(Writer& writer, const Loop& loop) {
  const Statement& statement = loop.first();
  const Post& post = writer.plan.posts.at(statement.ring);
  const int share = writer.plan.share(writer.plan.program.groups[post.synapses].from);
  const std::string row = writer.row(
      statement.ring, fmt::format("index_of({})", Expressions(writer).number(statement.count)));
  writer.code.open("post<{}>({}, {}, block(), {}, [&](int pre)", share,
                   writer.array({statement.ring, Resource::Kind::mail}), row,
                   statement.is_first_post ? "0" : "steps + 1");
  std::string arrays;
  for (const int variable : post.prefetched) arrays += ", " + writer.array(variable);
  if (!arrays.empty() && !statement.is_first_post && writer.layout.fields(post.synapses) <= 1)
    writer.code.line("prefetch_row({}, pre{});", writer.sparse(post.synapses), arrays);
  writer.code.close(");");
}

void write_list(Writer& writer, const Loop& loop) {
  const Plan& plan = writer.plan;
  if (plan.schedule.lists[loop.events].is_posted) {
    return writer.code.line(
        "list_posted<{}, {}>({}, {}(), {}, steps);", plan.share(loop.group), Placement::near_events,
        writer.array({loop.events, Resource::Kind::list}),
        writer.placement.overflows.at(loop.events),
        writer.array({plan.program.graph[loop.first().condition].id, Resource::Kind::mail}));
  }
  const int words = divide_up(plan.cells(loop.group), 32);
  std::string marks;
  if (loop.lines.empty()) {
    marks = writer.marks(loop.events);
  } else {
    const Node& past = plan.program.graph[loop.first().condition];
    marks = writer.row(past.id,
                       fmt::format("index_of({})", Expressions(writer).number(past.operands[0])));
  }
  const std::string arguments = writer.array({loop.events, Resource::Kind::list}) + ", " + marks;
  const int lister = loop.events % plan.team.warps();
  const auto overflow = writer.placement.overflows.find(loop.events);
  if (overflow == writer.placement.overflows.end()) {
    writer.code.line("list_marked<{}>({}, {});", words, arguments, lister);
  } else if (plan.schedule.lists[loop.events].takes_the_block) {
    writer.code.line("list_together<{}, {}>({}, {}());", words, Placement::near_events, arguments,
                     overflow->second);
  } else {
    writer.code.line("list_marked<{}, {}>({}, {}, {}());", words, Placement::near_events, arguments,
                     lister, overflow->second);
  }
  if (plan.team.blocks > 1 && loop.lines.empty())
    writer.code.line("marks_in_use_{} ^= {};", loop.events, words_for(plan.stride(loop.group)));
}

}  // namespace spikevote::compile
