#include "compile/loop_code.hpp"

#include <utility>

#include "compile/registers.hpp"

namespace spikevote::compile {
namespace {

using Kind = Statement::Kind;

Statements statements_of(const Pass& pass) {
  Statements statements;
  for (const Pass::Line& line : pass.lines) statements.push_back(line.statement);
  return statements;
}

/// A reduction's term, or its fold's identity where its condition fails.
std::string term_of(Expressions& values, const Statement& gather) {
  values.prepare(gather.roots());
  std::string term = values.number(gather.sets[0].value);
  if (gather.condition == none) return term;
  return fmt::format("select({}, {}, {}::identity())", values.truth(gather.condition), term,
                     fold_name(gather.fold));
}

class LoopWriter {
 public:
  LoopWriter(Writer& writer, const Pass& pass)
      : writer_(writer),
        code_(writer.code),
        plan_(writer.plan),
        pass_(pass),
        group_(writer.plan.program.groups[pass.group]),
        statements_(statements_of(pass)),
        values_(writer) {}

  void shared() {
    const Statement& statement = statements_.front();
    if (statement.kind == Kind::write_ring) {
      const std::string value = values_.number(statement.sets[0].value);
      return code_.line("if (thread() == 0) {} = {};",
                        ring_row(values_, statement.sets[0].variable, statement), value);
    }
    for_each_guarded(writer_, values_, statements_,
                     [&](std::size_t /*k*/, const std::string& guard) {
                       write_assignment(
                           writer_, values_, statement,
                           [&](int variable) { return writer_.scalar(variable, true); }, guard);
                     });
  }

  void cells() {
    values_.population = pass_.group;
    // A GPU's thread goes round the loop once, if at all.
    if (!plan_.target.gpu) values_.hoist(roots_of(statements_), on::moment);
    writer_.open_cells(pass_.group, plan_.cells(pass_.group));
    const Registers registers(writer_, pass_.group, statements_);
    registers.load(values_);
    for_each_guarded(writer_, values_, statements_, [&](std::size_t k, const std::string& guard) {
      const Statement& statement = statements_[k];
      if (statement.kind == Kind::gather)
        return dense_gather(pass_.lines[k], registers.name(statement.sets[0].variable));
      if (statement.kind != Kind::assign) return ring(statement, registers);
      write_assignment(
          writer_, values_, statement, [&](int variable) { return registers.name(variable); },
          guard);
    });
    registers.store(values_);
    code_.close(");");
  }

  void mark() {
    values_.population = pass_.group;
    writer_.open_cells(pass_.group, writer_.layout.stride(pass_.group));
    const std::string condition = values_.truth(plan_.lists[pass_.events].condition);
    code_.line("const auto has_event = both(below(i, {}), {});", plan_.cells(pass_.group),
               condition);
    code_.line("mark({}, i, has_event);", marks(Accesses::writes_across));
    for (const int variable : plan_.lists[pass_.events].summed) prefetch_row(variable);
    code_.close(");");
  }

  void list() {
    code_.line(
        "list_marked({}, {}, {}, {});", writer_.event_list(pass_.events, Accesses::writes_across),
        marks(Accesses::reads_across), writer_.layout.stride(pass_.group) / 32, pass_.events);
  }

  void synapses() {
    values_.hoist(roots_of(statements_), on::moment);
    const std::string list =
        pass_.events == none ? "" : writer_.event_list(pass_.events, Accesses::reads_across);
    auto endings = group_.sparse ? open_sparse(list) : open_dense(list);
    const Registers registers = load_synapse(statements_);
    if (loads_ahead_) {
      code_.open("return [=]() mutable");
      endings.insert(endings.begin(), ";");
    }
    registers.assign(values_, statements_);
    registers.store(values_);
    for (const std::string& ending : endings) code_.close(ending);
  }

  void gather() {
    const Statement& statement = statements_.front();
    if (group_.sparse) values_.synapse = "k";
    if (statement.outgoing) return outgoing(statement);
    pass_.lines.front().events == none ? sparse_columns(statement) : sparse_events(statement);
  }

  void connect() {
    const Graph& graph = plan_.program.graph;
    const NodeId condition = statements_.front().condition;
    code_.open("if (launch.connects)");
    // A row can often be ruled out at once.
    NodeId first = condition;
    while (graph[first].op == Op::logical_and) first = graph[first].operands[0];
    code_.open("const auto from = [&](int pre)");
    code_.line("return {};",
               graph[first].members() == on::pre ? Expressions(values_).truth(first) : "true");
    code_.close(";");
    code_.open("const auto where = [&](int pre, Lanes i)");
    code_.line("return {};", values_.truth(condition));
    code_.close(";");
    code_.line("connect({}, {}, {}, {}_post_size(), launch.log + {}, from, where);",
               writer_.sparse(pass_.group, Accesses::writes_across), plan_.cells(group_.from),
               plan_.cells(group_.to), identifier(group_.name, pass_.group), pass_.group);
    code_.close();
  }

 private:
  std::string marks(unsigned how) {
    return writer_.scratch_ints(identifier(group_.name, pass_.events) + "_marks",
                                writer_.layout.stride(pass_.group) / 32, how);
  }

  /// Many networks' own synapses outgrow a GPU's cache. A wide row can be on its way from memory
  /// while the list is made. This is no access that threads need meet for.
  void prefetch_row(int variable) {
    const Variable& own = plan_.program.variables[variable];
    const int stride = writer_.layout.stride(own.group);
    const bool common =
        own.kind == Variable::Kind::constant && !plan_.random_constants.contains(variable);
    if (!plan_.target.gpu || plan_.target.roomy || common || stride < 128) return;
    code_.line("if (has_event) prefetch({}() + {}, {});",
               writer_.layout.buffer_of(plan_.program, variable).name,
               writer_.row_offset(own.group, "i"), stride);
  }

  /// Loads what the statements need, and brings a deferred sparse synapse up to date.
  Registers load_synapse(Statements statements) {
    if (pass_.replays) {
      const Statements& replay = plan_.deferrals.at(pass_.group).replay;
      statements.insert(statements.begin(), replay.begin(), replay.end());
    }
    Registers registers(writer_, pass_.group, statements);
    if (pass_.replays) registers.load_all_that_is_kept();
    registers.load(values_);
    if (!pass_.replays) return registers;
    const Deferral& deferral = plan_.deferrals.at(pass_.group);
    code_.line("const int recorded = index_of({});", writer_.scalar(deferral.recorded));
    code_.line("SPIKEVOTE_UNROLL");
    code_.open("for (int turn = {}; turn < recorded; ++turn)", writer_.stamp(pass_.group, "k"));
    registers.assign(values_, deferral.replay);
    code_.close();
    code_.line("{} = recorded;", writer_.stamp(pass_.group, "k"));
    return registers;
  }

  /// A reduction's term for a sparse synapse.
  std::string sparse_term(const Statement& statement) {
    if (pass_.replays) load_synapse({}).store(values_);
    return term_of(values_, statement);
  }

  std::string ring_row(Expressions& values, int ring, const Statement& statement) {
    const std::string start = writer_.array(
        ring, statement.kind == Kind::read_ring ? Accesses::reads_own : Accesses::writes_own);
    const std::string row = fmt::format("index_of({})", values.number(statement.count));
    if (group_.kind == Group::Kind::shared) return fmt::format("{}[{}]", start, row);
    return start + " + " + writer_.row_offset(pass_.group, row);
  }

  void ring(const Statement& statement, const Registers& registers) {
    Expressions values = values_;
    const auto [variable, value] = statement.sets[0];
    if (statement.kind == Kind::read_ring)
      return code_.line("set({}, at({}, i));", registers.name(variable),
                        ring_row(values, statement.ring, statement));
    const std::string text = values.number(value);
    if (statement.kind == Kind::write_ring)
      return code_.line("store({}, i, {});", ring_row(values, variable, statement), text);
    const std::string name = writer_.layout.buffer_of(plan_.program, variable).name;
    code_.line("for (Wide row = 0; row < {}_size(); row += {}) store({} + row, i, {});", name,
               writer_.layout.stride(pass_.group), writer_.array(variable, Accesses::writes_own),
               text);
  }

  void dense_gather(const Pass::Line& line, const std::string& result) {
    const Statement& statement = line.statement;
    const std::string fold = fold_name(statement.fold);
    Expressions values = values_;
    values.hoist(statement.roots(), on::moment | on::cell);
    if (line.events != none) {
      code_.open("set({}, fold_events<{}>({}, [&](int pre)", result, fold,
                 writer_.event_list(line.events, Accesses::reads_across));
      code_.line("return {};", term_of(values, statement));
      return code_.close("));");
    }
    code_.line("set({}, {}::identity());", result, fold);
    code_.line("SPIKEVOTE_UNROLL");
    code_.open("for (int pre = 0; pre < {}; ++pre)",
               plan_.cells(plan_.program.groups[statement.group].from));
    const std::string term = term_of(values, statement);
    code_.line("set({0}, {1}::pair({0}, {2}));", result, fold, term);
    code_.close();
  }

  /// These two return what follows each brace that they leave open.
  std::vector<std::string> open_dense(const std::string& list) {
    const int rows = plan_.cells(group_.from);
    const int stride = writer_.layout.stride(pass_.group);
    const char* counter = static_cast<double>(rows + 4) * stride < 2e9 ? "int" : "long long";
    if (pass_.by_column) {
      code_.open("for ({0} k = thread(); k < static_cast<{0}>({1}[0]) * {2}; k += threads)",
                 counter, list, rows);
      code_.line("const int pre = k % {};", rows);
      code_.line("const int i = event({}, k / {});", list, rows);
      return {""};
    }
    const std::string count = list.empty() ? std::to_string(rows) : list + "[0]";
    const auto name_row = [&](const std::string& row) {
      code_.line("const int pre = {};",
                 list.empty() ? row : fmt::format("event({}, {})", list, row));
    };
    if (plan_.target.gpu) {
      const bool flat = list.empty() && counter == std::string("int");
      if (flat) {
        values_.synapse = "k";
        code_.open("for_each_index<{}>([&](int k)", rows * stride);
      } else {
        loads_ahead_ = true;
        const auto values = Registers(writer_, pass_.group, statements_).variables.size();
        code_.open("for_each_loaded<{0}, {1}>({2}, [&]({1} k)", values <= 2 ? 8 : 4, counter,
                   writer_.row_offset(pass_.group, count));
      }
      name_row(fmt::format("k / {}", stride));
      code_.line("const int i = k % {};", stride);
      return {");"};
    }
    code_.open("for (int row = 0; row < {}; ++row)", count);
    name_row("row");
    values_.hoist(roots_of(statements_), on::moment | on::pre);
    code_.open("for (Lanes i{{0}}; i < {}; i += lanes_stride)", plan_.cells(group_.to));
    return {"", ""};
  }

  std::vector<std::string> open_sparse(const std::string& list) {
    const std::string synapses = writer_.sparse(pass_.group);
    values_.synapse = "k";
    if (!list.empty()) {
      code_.open("for_each_synapse<{}>({}, {}, [&](int pre, int i, int k)", pass_.by_column,
                 synapses, list);
      return {");"};
    }
    const std::string count = writer_.fresh_name();
    code_.line("const int {} = {}.row_starts[{}];", count, synapses, plan_.cells(group_.from));
    if (plan_.target.gpu) code_.line("SPIKEVOTE_UNROLL");
    code_.open("for (Lanes k = first_lanes(); k < {}; k += lanes_stride)", count);
    code_.line("const auto pre = at({}.pre, k);", synapses);
    code_.line("const auto i = at({}.post, k);", synapses);
    return {""};
  }

  void outgoing(const Statement& statement) {
    code_.open("for (int pre = warp(); pre < {}; pre += warps)", plan_.cells(group_.from));
    values_.hoist(statement.roots(), on::moment | on::pre);
    if (group_.sparse) {
      const std::string synapses = writer_.sparse(pass_.group);
      code_.line("const int* starts = {}.row_starts + pre;", synapses);
      code_.open("const float result = fold<{}>(starts[1] - starts[0], [&](Lanes rank)",
                 fold_name(statement.fold));
      code_.line("const Lanes k = rank + starts[0];");
      code_.line("const auto i = at({}.post, k);", synapses);
    } else {
      code_.open("const float result = fold<{}>({}, [&](Lanes i)", fold_name(statement.fold),
                 plan_.cells(group_.to));
    }
    code_.line("return {};", term_of(values_, statement));
    code_.close(");");
    code_.line("if (lane() == 0) {}[pre] = result;",
               writer_.array(statement.sets[0].variable, Accesses::writes_across));
    code_.close();
  }

  void sparse_columns(const Statement& statement) {
    const std::string synapses = writer_.sparse(pass_.group);
    const std::string fold = fold_name(statement.fold);
    code_.open("for (int i = thread(); i < {}; i += threads)", plan_.cells(group_.to));
    code_.line("float result = {}::identity();", fold);
    code_.open("for (int rank = {0}.column_starts[i]; rank < {0}.column_starts[i + 1]; ++rank)",
               synapses);
    code_.line("const int k = {}.by_column[rank];", synapses);
    code_.line("const int pre = {}.column_pre[rank];", synapses);
    code_.line("result = {}::pair(result, {});", fold, term_of(values_, statement));
    code_.close();
    code_.line("{}[i] = result;",
               writer_.array(statement.sets[0].variable, Accesses::writes_across));
    code_.close();
  }

  void sparse_events(const Statement& statement) {
    const std::string fold = fold_name(statement.fold);
    const std::string results = writer_.array(statement.sets[0].variable, Accesses::writes_across);
    writer_.fill_cells(group_.to, results, fold + "::identity()");
    code_.open("fold_rows<{}>({}, {}, {}, [&](int pre, int i, int k)", fold,
               writer_.sparse(pass_.group),
               writer_.event_list(pass_.lines.front().events, Accesses::reads_across), results);
    code_.line("return {};", sparse_term(statement));
    code_.close(");");
  }

  Writer& writer_;
  Code& code_;
  const Plan& plan_;
  const Pass& pass_;
  const Group& group_;
  Statements statements_;
  Expressions values_;
  bool loads_ahead_ = false;  ///< The open loop's body is in two parts, for for_each_loaded().
};

}  // namespace

void write_loop(Writer& writer, const Pass& pass) {
  const std::map<Pass::Kind, void (LoopWriter::*)()> kinds{
      {Pass::Kind::shared, &LoopWriter::shared},     {Pass::Kind::cells, &LoopWriter::cells},
      {Pass::Kind::mark, &LoopWriter::mark},         {Pass::Kind::list, &LoopWriter::list},
      {Pass::Kind::synapses, &LoopWriter::synapses}, {Pass::Kind::gather, &LoopWriter::gather},
      {Pass::Kind::connect, &LoopWriter::connect}};
  (LoopWriter(writer, pass).*kinds.at(pass.kind))();
}

}  // namespace spikevote::compile
