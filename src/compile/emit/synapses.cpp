// The code for loops over synapses.

#include <fmt/ranges.h>

#include <algorithm>

#include "compile/emit/registers.hpp"
#include "compile/schedule/accesses.hpp"

namespace spikevote::compile {
namespace {

class SynapseLoop {
 public:
  SynapseLoop(Writer& writer, const Loop& loop)
      : writer_(writer),
        code_(writer.code),
        plan_(writer.plan),
        loop_(loop),
        group_(writer.plan.program.groups[loop.group]),
        statements_(loop.statements()),
        values_(writer),
        registers_(writer, loop.group, with_replay()) {
    if (group_.sparse) values_.synapse = "k";
    if (loop.replays) registers_.load_all_that_is_kept();
  }

  void write() {
    values_.hoist(roots_of(statements_), on::moment);
    if (group_.sparse) return loop_.events == none ? all_sparse() : sparse_events();
    if (loop_.by_column) return dense_columns();
    plan_.shape.target.gpu && !plan_.team.is_lane() ? dense_rows_flat() : dense_rows();
  }

 private:
  [[nodiscard]] Statements with_replay() const {
    Statements all = loop_.replays ? plan_.deferrals.at(loop_.group).replay : Statements();
    std::ranges::copy(statements_, std::back_inserter(all));
    return all;
  }

  void change() {
    for_each_guarded(writer_, values_, statements_, [&](std::size_t k, const std::string& guard) {
      const Statement& statement = statements_[k];
      if (statement.kind == Statement::Kind::assign)
        return write_assignment(
            writer_, values_, statement, [&](int variable) { return registers_.name(variable); },
            guard);
      if (sums_.empty() && statement.kind == Statement::Kind::send)
        code_.line("terms.target += {};",
                   writer_.row_offset(
                       statement.sets[0].variable,
                       fmt::format("index_of({})", Expressions(values_).number(statement.count))));
      const std::string term = Expressions(values_).term_of(statement);
      code_.line("terms.values[{}] = {};  // line {}", sums_.size(), term,
                 writer_.line_of(statement));
      sums_.push_back(&statement);
    });
    registers_.store(values_);
  }

  void load_and_change() {
    registers_.load(values_);
    change();
  }

  [[nodiscard]] std::string rows() const {
    return loop_.events == none ? std::to_string(plan_.cells(group_.from))
                                : writer_.event_list(loop_.events) + "[0]";
  }

  void name_row(const std::string& row) {
    code_.line("const int pre = {};",
               loop_.events == none
                   ? row
                   : fmt::format("event({}, {})", writer_.event_list(loop_.events), row));
  }

  [[nodiscard]] const char* counter() const {
    return writer_.fits_an_int(loop_.group) ? "int" : "long long";
  }

  void dense_rows() {
    code_.open("for (int row = block(); row < {}; row += blocks)", rows());
    name_row("row");
    values_.hoist(roots_of(statements_), on::moment | on::pre);
    code_.open("for (Lanes i{{0}}; i < {}; i += lanes_stride)", plan_.cells(group_.to));
    load_and_change();
    code_.close();
    code_.close();
  }

  /// A GPU's threads take the rows' synapses as one range.
  void dense_rows_flat() {
    const int stride = plan_.stride(loop_.group);
    const bool is_plain =
        loop_.events == none && writer_.fits_an_int(loop_.group) && plan_.team.blocks == 1;
    if (is_plain) {
      values_.synapse = "k";
      code_.open("for_each_index<{}>([&](int k)", plan_.cells(group_.from) * stride);
    } else {
      code_.open("for_each_loaded<{0}, {1}>(static_cast<{1}>({2}) * {3}, block(), [&]({1} k)",
                 registers_.variables.size() <= 2 ? 8 : 4, counter(), rows(), stride);
    }
    name_row(fmt::format("k / {}", stride));
    code_.line("const int i = k % {};", stride);
    registers_.load(values_);
    if (!is_plain) code_.open("return [=]() mutable");
    change();
    if (!is_plain) code_.close(";");
    code_.close(");");
  }

  void dense_columns() {
    const int rows = plan_.cells(group_.from);
    const std::string list = writer_.event_list(loop_.events);
    code_.open(
        "for ({0} k = block() * threads + thread(), end = static_cast<{0}>({1}[0]) * {2}; k < end; "
        "k += blocks * threads)",
        counter(), list, rows);
    code_.line("const int pre = k % {};", rows);
    code_.line("const int i = event({}, k / {});", list, rows);
    load_and_change();
    code_.close();
  }

  void all_sparse() {
    code_.open("for_each_synapse({}, block(), [&](Lanes k)", writer_.count_of(loop_.group));
    code_.line(fmt::runtime(writer_.layout.holds_pre(loop_.group)
                                ? "const auto pre = at({}.pre, k);"
                                : "const auto pre = rows_of({}, word_of(k));"),
               writer_.sparse(loop_.group));
    code_.line("const auto i = at({}.post, k);", writer_.sparse(loop_.group));
    registers_.load(values_);
    if (loop_.replays) catch_up(fmt::format("at({})", writer_.stamp(loop_.group, "k")));
    change();
    code_.close(");");
  }

  /// What may be far away is read first: the synapse's variables, and its presynaptic cell's.
  void sparse_events() {
    const Graph& graph = plan_.program.graph;
    std::vector<std::string> places;
    const auto ahead = [&](const std::string& place) {
      places.push_back(fmt::format("read({})", place));
      return fmt::format("loaded.values[{}]", places.size() - 1);
    };
    for (const NodeId id : graph.schedule(roots_of(statements_))) {
      const Node& node = graph[id];
      const bool is_array =
          (node.op == Op::load || node.op == Op::past) && !writer_.layout.holds_bits(node.id);
      if (is_array && node.members() == on::pre) values_.bind(id, ahead(values_.cell_place(id)));
    }
    std::map<int, std::string> sources;
    for (const auto& [variable, needs] : registers_.variables) {
      if (needs.loads) sources[variable] = ahead(values_.synapse_place(variable));
    }
    const std::string stamp = loop_.replays ? ahead(writer_.stamp(loop_.group, "k")) : "";

    open_visit();
    code_.line("[&](int pre, int k, auto read) {{ return Loaded<{}>{{{{{}}}}}; }},", places.size(),
               fmt::join(places, ", "));
    code_.open("[&](int pre, int i, int k, Loaded<{}> loaded)", places.size());
    const auto sums = std::ssize(statements_) -
                      std::ranges::count(statements_, Statement::Kind::assign, &Statement::kind);
    code_.line("Terms<{}> terms{{i}};", sums);
    registers_.load(values_, [&](int variable) { return sources.at(variable); });
    if (loop_.replays) catch_up(stamp);
    change();
    code_.line("return terms;");
    code_.close(",");
    code_.open("[&](Terms<{}> terms)", sums);
    for (std::size_t k = 0; k < sums_.size(); ++k)
      code_.line(
          fmt::runtime(loop_.crew.adds_in_order
                           ? "{0}[terms.target] = {1}::pair({0}[terms.target], terms.values[{2}]);"
                           : "add_to({0} + terms.target, terms.values[{2}]);"),
          writer_.array(sums_[k]->sets[0].variable), fold_name(sums_[k]->fold), k);
    code_.close(");");
  }

  void open_visit() {
    const Crew& crew = loop_.crew;
    const std::string synapses = writer_.sparse(loop_.group);
    const std::string warps = fmt::format("Crew<{}, {}, {}>", crew.first, crew.size, crew.depth);
    if (const EventList& events = plan_.schedule.lists[loop_.events]; events.is_ring)
      return code_.line("visit_arrivals<{}, {}>({}, {}, block(),", warps, crew.adds_in_order,
                        synapses, writer_.ring(plan_.program.graph[events.condition]));
    const std::string arguments = fmt::format("{}, {}", synapses, writer_.event_list(loop_.events));
    if (crew.is_flat) {
      return code_.line(
          "visit_flat<{}, {}, {}>({}, block(), {},", crew.depth, Placement::claims,
          crew.adds_in_order, arguments,
          crew.adds_in_order ? writer_.array({0, Resource::Kind::claims}) : "nullptr");
    }
    if (crew.size == Crew::whole_block)
      return code_.line("visit_together<{}, {}>({},", loop_.by_column, crew.adds_in_order,
                        arguments);
    if (shares_columns(plan_, loop_)) return code_.line("share_columns({}, block(),", arguments);
    if (loop_.by_column)
      return code_.line("visit_columns<{}>({}, block(), {},", warps, arguments,
                        plan_.share(group_.to));
    code_.line("visit_rows<{}, {}, {}>({}, block(),", warps, crew.adds_in_order, crew.packs,
               arguments);
  }

  /// Brings a deferred sparse synapse up to date.
  void catch_up(const std::string& stamp) {
    const Deferral& deferral = plan_.deferrals.at(loop_.group);
    code_.line("const int recorded = index_of({});", writer_.scalar(deferral.recorded));
    code_.line("SPIKEVOTE_UNROLL");
    code_.open("for (int turn = static_cast<int>(to_bits({})); turn < recorded; ++turn)", stamp);
    registers_.assign(values_, deferral.replay);
    code_.close();
    code_.line("store({}, from_bits(recorded));", writer_.stamp(loop_.group, "k"));
  }

  Writer& writer_;
  Code& code_;
  const Plan& plan_;
  const Loop& loop_;
  const Group& group_;
  Statements statements_;
  Expressions values_;
  Registers registers_;
  std::vector<const Statement*> sums_;  ///< Those whose terms have been written.
};

void fold_outgoing(Writer& writer, const Statement& gather) {
  Code& code = writer.code;
  const Group& group = writer.plan.program.groups[gather.group];
  const std::string fold = fold_name(gather.fold);
  Expressions values(writer);
  code.open("for (int pre = block() * warps + warp(); pre < {}; pre += blocks * warps)",
            writer.plan.cells(group.from));
  values.hoist(gather.roots(), on::moment | on::pre);
  if (group.sparse) {
    values.synapse = "k";
    code.line("const int* starts = {}.row_starts + pre;", writer.sparse(gather.group));
    code.open("const Real result = fold<{}>(starts[1] - starts[0], [&](Lanes rank)", fold);
    code.line("const Lanes k = rank + starts[0];");
    code.line("const auto i = at({}.post, k);", writer.sparse(gather.group));
  } else if (gather.mask != none) {
    code.open("const Real result = fold_marked<{}>({}, {}, [&](Lanes i)", fold,
              writer.row(gather.mask, "pre"), writer.plan.cells(group.to));
  } else {
    code.open("const Real result = fold<{}>({}, [&](Lanes i)", fold, writer.plan.cells(group.to));
  }
  code.line("return {};", values.term_of(gather));
  code.close(");");
  code.line("if (lane() == 0) {}[pre] = result;", writer.array(gather.sets[0].variable));
  code.close();
}

void fold_sparse_columns(Writer& writer, const Statement& gather) {
  Code& code = writer.code;
  const int population = writer.plan.program.groups[gather.group].to;
  const std::string synapses = writer.sparse(gather.group);
  const std::string fold = fold_name(gather.fold);
  Expressions values(writer);
  values.synapse = "k";
  code.open(
      "for (int i = block() * {0} + thread(); i < (block() + 1) * {0} && i < {1}; i += threads)",
      writer.plan.share(population), writer.plan.cells(population));
  code.line("float result = {}::identity();", fold);
  code.line("SPIKEVOTE_UNROLL");
  code.open(
      "for (int rank = {0}.column_starts[i], end = {0}.column_starts[i + 1]; rank < end; ++rank)",
      synapses);
  code.line("const int k = {}.by_column[rank];", synapses);
  code.line("const int pre = {}.column_pre[rank];", synapses);
  code.line("result = {}::pair(result, {});", fold, values.term_of(gather));
  code.close();
  code.line("{}[i] = result;", writer.array(gather.sets[0].variable));
  code.close();
}

}  // namespace

void write_synapses(Writer& writer, const Loop& loop) { SynapseLoop(writer, loop).write(); }

void write_gather(Writer& writer, const Loop& loop) {
  loop.first().outgoing ? fold_outgoing(writer, loop.first())
                        : fold_sparse_columns(writer, loop.first());
}

}  // namespace spikevote::compile
