// The code that makes a group's synapses, by way of kernels/model/connect.hpp.

#include "compile/emit/expressions.hpp"
#include "compile/emit/writer.hpp"

namespace spikevote::compile {
namespace {

class ConnectWriter {
 public:
  ConnectWriter(Writer& writer, const Statement& statement)
      : writer_(writer),
        code_(writer.code),
        plan_(writer.plan),
        graph_(writer.plan.program.graph),
        statement_(statement),
        group_(writer.plan.program.groups[statement.group]),
        rows_(plan_.cells(group_.from)),
        columns_(plan_.cells(group_.to)) {}

  void write() {
    code_.open("if (seat.launch.connects)");
    if (!group_.sparse) {
      mask();
    } else if (statement_.kind == Statement::Kind::order_delays) {
      order_delays();
    } else {
      declare_connector(statement_.group);
      statement_.rule.kind == Rule::Kind::tested ? test_pairs() : draw();
    }
    code_.close();
  }

 private:
  void lambda(const char* name, const char* arguments, NodeId value, bool is_truth = false) {
    code_.open("const auto {} = [&]({})", name, arguments);
    Expressions values(writer_);
    values.edge_row = "edge_row";
    code_.line("return {};", is_truth ? values.truth(value) : values.number(value));
    code_.close(";");
  }

  void mask() {
    lambda("where", "int pre, Lanes i", statement_.condition, true);
    const int mask = statement_.sets[0].variable;
    code_.line("connect_marks({}, {}, {}, {}, block(), where);", writer_.array(mask),
               writer_.layout.row_size(plan_.program, mask), rows_, columns_);
  }

  void declare_connector(std::size_t report) {
    const Buffer post = writer_.layout.wiring(statement_.group, Wiring::post).value_or(Buffer());
    code_.line(
        "Connector connector({}, seat, Matrix{{{}, {}, {}, {} * {}}}, seat.report({}) + {});",
        writer_.sparse(statement_.group), rows_, columns_, plan_.shape.share(group_.to),
        post.type == Buffer::Type::shorts ? 2 : 1, size_in_memory(writer_.layout, post),
        plan_.program.groups.size(), report);
  }

  void order_delays() {
    declare_connector(plan_.program.groups.size() + statement_.group);
    const auto starts = writer_.layout.wiring(statement_.group, Wiring::delay_starts);
    code_.line("connector.order_delays({}, index_of({}), {});", writer_.array(statement_.ring),
               writer_.scalar(group_.delay_rows),
               starts
                   ? fmt::format("{} / {}", size_in_memory(writer_.layout, *starts), starts->size)
                   : "0");
  }

  void test_pairs() {
    const Node& copies = graph_[statement_.condition];
    const bool counts = group_.has_repeats();
    lambda("copies", "int pre, Lanes i", statement_.condition, !counts);
    // A row can often be ruled out at once.
    const bool is_gated = copies.op == Op::select && graph_.is(copies.operands[2], 0);
    code_.open("const auto from = [&](int pre)");
    for (const NodeId part :
         graph_.conjuncts(is_gated ? copies.operands[0] : statement_.condition)) {
      if ((graph_[part].reach & on::cell) == 0)
        code_.line("if (!({})) return false;", Expressions(writer_).truth(part));
    }
    code_.line("return true;");
    code_.close(";");
    code_.line("connector.test_pairs<{}>(from, copies);", counts);
  }

  [[nodiscard]] std::string source(const char* cell) const {
    return fmt::format("Source{{stream, {:#x}U, word_of({})}}",
                       static_cast<unsigned>(statement_.rule.place), cell);
  }

  void draw() {
    using enum Rule::Kind;
    const auto [kind, with_repeats, place] = statement_.rule;
    lambda("copies", "int pre, int i, int edge_row", statement_.condition);
    if (kind != table) lambda("count", kind == inputs ? "int i" : "int pre", statement_.count);
    if (kind == inputs)
      return code_.line("connector.draw_inputs({}, {}, count, copies);", source("0"), with_repeats);
    if (kind == pairs)
      return code_.line("connector.draw_pairs(Lottery({}, {}, {}, {}), count(0), copies);",
                        source("0"), rows_, columns_, with_repeats);

    if (kind == gaps) lambda("slots", "int pre", statement_.slots);
    code_.open("const auto walk = [&](int pre, auto try_pair)");
    if (kind == outputs) {
      code_.line(
          "return Lottery({}, 1, {}, {}).draw_some(count(pre), [&](int, int i) {{ return "
          "try_pair(i, 0); }});",
          source("pre"), columns_, with_repeats);
    } else if (kind == gaps) {
      code_.line(
          "return draw_gaps({}, {}, slots(pre), count(pre), {}, [&](int i) {{ try_pair(i, 0); }});",
          source("pre"), columns_, with_repeats);
    } else if (kind == one) {
      code_.line(
          "if (const float i = nearest(count(pre)); is_within(i, {})) try_pair(index_of(i), 0);",
          columns_);
    } else {
      code_.line("for_each_edge(tables[{}].index, {}, pre, try_pair);",
                 plan_.program.tables.size() + statement_.group, rows_);
    }
    if (kind == one || kind == table) code_.line("return Flaw::none;");
    code_.close(";");
    code_.line("connector.walk_rows({}, walk, copies);", kind == outputs);
  }

  Writer& writer_;
  Code& code_;
  const Plan& plan_;
  const Graph& graph_;
  const Statement& statement_;
  const Group& group_;
  int rows_;
  int columns_;
};

}  // namespace

void write_connect(Writer& writer, const Loop& loop) {
  ConnectWriter(writer, loop.first()).write();
}

}  // namespace spikevote::compile
