#include "compile/emit/expressions.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace spikevote::compile {
namespace {

std::string literal_text(float value) {
  if (std::isnan(value)) return "not_a_number()";
  if (std::isinf(value)) return value > 0 ? "infinity()" : "(-infinity())";
  const std::string digits = fmt::format("{}", value);
  return fmt::format(fmt::runtime(value < 0 ? "({}{}F)" : "{}{}F"), digits,
                     digits.find_first_of(".e") == std::string::npos ? ".0" : "");
}

}  // namespace

std::string fold_name(Fold fold) {
  return std::array{"Sum", "Min", "Max"}.at(static_cast<int>(fold));
}

void Expressions::prepare(const std::vector<NodeId>& roots) {
  std::vector<NodeId> order =
      graph_.schedule(roots, [&](NodeId id) { return is_known(id) || graph_[id].op == Op::exact; });
  std::erase_if(order, [&](NodeId id) { return is_known(id); });
  std::map<NodeId, int> users;
  for (const NodeId id : order) {
    for (const NodeId input : graph_[id].operands) ++users[input];
  }
  for (const NodeId id : order) {
    const Text value = compose(id);
    const bool is_named = (users[id] > 1 && !graph_[id].operands.empty()) || value.code.size() > 70;
    known_[id] = is_named ? named(value) : value;
  }
}

void Expressions::hoist(const std::vector<NodeId>& roots, Reach allowed) {
  const auto stands_still = [&](NodeId id) {
    return is_known(id) || (graph_[id].reach & ~(allowed | on::network)) == 0;
  };
  for (const NodeId id : graph_.schedule(
           roots, [&](NodeId id) { return stands_still(id) || graph_[id].op == Op::exact; })) {
    const Node& node = graph_[id];
    const bool is_free = node.operands.empty() && node.members() == 0 &&
                         !writer_.plan.history_rows.contains(node.id);
    if (!stands_still(id) || is_known(id) || is_free || node.op == Op::index) continue;
    known_[id] = named(text(id));
  }
}

void Expressions::hoist_fixed(const std::vector<NodeId>& roots) {
  if (!writer_.plan.shape.target.gpu) return;
  int room = 12;
  for (const NodeId id : graph_.schedule(
           roots, [&](NodeId id) { return is_known(id) || graph_[id].op == Op::exact; })) {
    if (graph_[id].is_fixed() && graph_[id].op != Op::literal && !known_.contains(id) && room-- > 0)
      known_[id] = named(text(id));
  }
}

Expressions::Text Expressions::named(const Text& value) {
  const std::string name = writer_.fresh_name();
  writer_.code.line("const auto {} = {};", name, value.code);
  return {name, value.is_mask};
}

Expressions::Text Expressions::text(NodeId id) {
  const Node& node = graph_[id];
  if (node.reach == 0 && !known_.contains(id))
    return {node.op == Op::literal ? literal_text(node.value) : writer_.fixed(id)};
  if (!known_.contains(id)) prepare({id});
  return known_.at(id);
}

std::string Expressions::number(NodeId id) {
  const Text value = text(id);
  return value.is_mask ? fmt::format("number({})", value.code) : value.code;
}

std::string Expressions::operand(NodeId id) {
  const Text value = text(id);
  return value.is_mask || value.is_atom ? number(id) : "(" + value.code + ")";
}

std::string Expressions::truth(NodeId id) {
  return text(id).is_mask ? text(id).code : operand(id) + " != 0.0F";
}

std::string Expressions::word(NodeId id) {
  const Node& node = graph_[id];
  if (graph_.is(id, 0)) return "0U";
  if (node.op == Op::index)
    return fmt::format("word_of({})", node.members() == on::pre ? pre : cell);
  if (node.op == Op::steps || node.op == Op::passes)
    return node.op == Op::steps ? "word_of(steps)" : "word_of(passes)";
  return fmt::format("to_word({})", number(id));
}

std::string Expressions::term_of(const Statement& gather) {
  prepare(gather.roots());
  std::string term = number(gather.sets[0].value);
  if (gather.condition == none) return term;
  return fmt::format("select({}, {}, {}::identity())", truth(gather.condition), term,
                     fold_name(gather.fold));
}

std::string Expressions::synapse_place(int variable) const {
  const int group = writer_.plan.program.variables[variable].group;
  const std::string start = writer_.array(variable);
  if (const int field = writer_.layout.field_of(variable); field != none)
    return fmt::format("{} + {} * {}LL, {}", start, synapse, writer_.layout.fields(group), field);
  if (!synapse.empty()) return fmt::format("{}, {}", start, synapse);
  const bool by_word = writer_.plan.shape.target.gpu && !writer_.plan.team.is_lane() &&
                       writer_.fits_an_int(group) && !writer_.layout.holds_bits(variable);
  return by_word
             ? fmt::format("{}, word_of({} + {})", start, writer_.row_offset(variable, pre), cell)
             : fmt::format("{}, {}", writer_.row(variable, pre), cell);
}

std::string Expressions::cell_place(NodeId id) {
  const Node& node = graph_[id];
  std::string start = writer_.array(node.id);
  if (writer_.plan.history_rows.contains(node.id)) start = writer_.row(node.id, "turn");
  if (node.op == Op::past)
    start = writer_.row(node.id, fmt::format("index_of({})", number(node.operands[0])));
  return fmt::format("{}, {}", start, node.members() == on::pre ? pre : cell);
}

Expressions::Text Expressions::load(NodeId id) {
  const Node& node = graph_[id];
  if (node.members() == 0) {
    const bool is_history = writer_.plan.history_rows.contains(node.id);
    return {is_history ? writer_.array(node.id) + "[turn]" : writer_.scalar(node.id)};
  }
  const bool is_bit = writer_.layout.holds_bits(node.id);
  return {fmt::format("{}({})", is_bit ? "is_marked" : "at",
                      node.members() == on::member ? synapse_place(node.id) : cell_place(id)),
          is_bit};
}

std::string Expressions::draw(const Node& node) {
  const std::pair key(node.id, population);
  const bool is_kept = node.members() == on::cell && writer_.placement.kept_words.contains(key);
  const auto& inputs = node.operands;
  const std::string stream =
      graph_.is(inputs[4], 0) ? "stream" : fmt::format("for_repeat(stream, {})", word(inputs[4]));
  return fmt::format("draw({}, {:#x}U, {}, {}, {}, {}{})", stream, static_cast<unsigned>(node.id),
                     word(inputs[0]), word(inputs[1]), word(inputs[2]), word(inputs[3]),
                     is_kept ? fmt::format(", &{}[slot]", Writer::kept_words(key)) : "");
}

Expressions::Text Expressions::chance(NodeId id) {
  const Node& node = graph_[id];
  const std::pair key(node.id, population);
  const auto& outcomes = writer_.placement.kept_outcomes;
  if (outcomes.contains(key) && outcomes.at(key) == id)
    return {Writer::kept_words(key) + ".at(slot, steps)", true};
  const bool is_kept = node.members() == on::cell && writer_.placement.kept_bytes.contains(key);
  return {
      fmt::format("chance({}, {}{})", draw(node), number(node.operands[language::first_argument]),
                  is_kept ? fmt::format(", {}[slot]", Writer::kept_words(key)) : ""),
      true};
}

Expressions::Text Expressions::from_table(const Node& node) {
  const auto [a, b, c] = node.first_three();
  if (node.op == Op::edge || node.op == Op::edge_row) {
    const std::string row =
        edge_row.empty() ? fmt::format("at({}.edge_rows, {})", writer_.sparse(node.id), synapse)
                         : edge_row;
    if (node.op == Op::edge_row) return {fmt::format("to_float(word_of({}))", row)};
    return {fmt::format("at(tables[{0}].values, {1} * tables[{0}].columns + index_of({2}))",
                        writer_.plan.program.table_of(node), row, number(a))};
  }
  if (node.op == Op::busy_step)
    return {fmt::format("busy_step(tables[{}], {}, steps)", node.id, number(a))};
  return {fmt::format("{}(tables[{}], {}, {}{})", operation(node.op).name, node.id, number(a),
                      number(b), c == none ? "" : ", " + number(c))};
}

Expressions::Text Expressions::read(NodeId id) {
  const Node& node = graph_[id];
  if (node.is(Operation::reads_table) || node.op == Op::edge || node.op == Op::edge_row)
    return from_table(node);
  const auto [a, b, c] = node.first_three();
  const auto whole = [&] {
    const int cells = writer_.plan.cells(writer_.plan.program.variables[node.id].group);
    return fmt::format("{}, {}", writer_.array(node.id), cells);
  };
  // clang-format off
  switch (node.op) {
    case Op::trial_number: return {"trial_number"};
    case Op::steps:        return {"to_float(word_of(steps))"};
    case Op::passes:       return {"to_float(word_of(passes))"};
    case Op::time:         return {"static_cast<float>(steps * dt_ms)"};
    case Op::index:        return {fmt::format("to_float(word_of({}))", node.members() == on::pre ? pre : cell)};
    case Op::element:      return {fmt::format("element({}, {})", whole(), number(a))};
    case Op::has_old_wiring: return {"seat.launch.has_old_wiring", true};
    case Op::repeat:       return {fmt::format("repeat_of({}, word_of({}))", writer_.sparse(node.id), synapse)};
    case Op::lagged:       return {fmt::format("{}.at({}, {})", writer_.ring(node), number(a), word(node.operands[3]))};
    case Op::binomial:     return {fmt::format("binomial({}, {}, {})", draw(node), number(node.operands[language::first_argument]), number(node.operands.back()))};
    case Op::shuffled:     return {fmt::format("lane_by_lane(shuffled, frozen_stream.low, frozen_stream.high, {}, {}, {})", number(a), number(b), number(c))};
    case Op::total:        return {fmt::format("total<{}>({})", fold_name(node.fold), whole())};
    case Op::uniform:      return {fmt::format("uniform({})", draw(node))};
    case Op::normal:       return {fmt::format("normal({})", draw(node))};
    case Op::chance:       return chance(id);
    case Op::poisson:      return {fmt::format("poisson({}, {})", draw(node), number(node.operands[language::first_argument]))};
    case Op::frozen:       return {fmt::format("frozen(frozen_stream, {}, {}, {})", number(a), number(b), number(c))};
    default:               return load(id);
  }
  // clang-format on
}

Expressions::Text Expressions::logical(const Node& node) {
  const auto [a, b, c] = node.first_three();
  if (node.op == Op::select)
    return {fmt::format("select({}, {}, {})", truth(a), number(b), number(c))};
  if (node.op == Op::logical_not)
    return {text(a).is_mask ? "!(" + truth(a) + ")" : operand(a) + " == 0.0F", true};
  const char* code = operation(node.op).code;
  if (node.op == Op::logical_and || node.op == Op::logical_or)
    return {fmt::format("{}({}, {})", code, truth(a), truth(b)), true};
  if (node.op == Op::outgrows) return {fmt::format("{}({}, {})", code, number(a), number(b)), true};
  if (graph_[a].op == Op::index && graph_[b].op == Op::index)
    return {fmt::format("{} {} {}", word(a), code, word(b)), true};
  return {fmt::format("{} {} {}", operand(a), code, operand(b)), true};
}

/// Its parts are doubles, so it shares none of them with other expressions.
Expressions::Text Expressions::exact(NodeId root) {
  std::map<NodeId, std::string> names;
  for (const NodeId id :
       graph_.schedule({root}, [&](NodeId id) { return graph_[id].is_fixed(); })) {
    const Node& node = graph_[id];
    std::string value = "time(steps, dt_ms)";
    if (node.is_fixed()) {
      value = node.op == Op::literal && std::isfinite(node.exact)
                  ? fmt::format("given({:a})", node.exact)
                  : fmt::format("given({})", writer_.fixed_double(id));
    } else if (node.op != Op::time) {
      std::vector<std::string> arguments;
      for (const NodeId operand : node.operands) arguments.push_back(names.at(operand));
      value = fmt::format("{}({})", operation(node.op).name, fmt::join(arguments, ", "));
    }
    names[id] = named({"exact::" + value}).code;
  }
  return {fmt::format("exact::rounded({})", names.at(root))};
}

Expressions::Text Expressions::propagator(const Node& entry) {
  const auto [known, is_new] = propagators_.try_emplace(
      {entry.operands.begin(), entry.operands.end()}, writer_.fresh_name());
  if (is_new) {
    // The matrix holds vectors if any of its entries is one.
    std::map<Reach, std::string> samples;
    for (const NodeId id : entry.operands) samples[graph_[id].members()] = operand(id);
    std::string sum = "Real{}";
    for (const auto& [members, sample] : samples) sum += " + " + sample;
    const std::string sample = named({sum}).code;
    writer_.code.line("decltype(+{}) {}[{}];", sample, known->second, entry.operands.size());
    for (std::size_t k = 0; k < entry.operands.size(); ++k)
      writer_.code.line("set({}[{}], {});", known->second, k, number(entry.operands[k]));
    writer_.code.line("to_propagator<{}>({});", std::sqrt(entry.operands.size() - 1),
                      known->second);
  }
  return {fmt::format("{}[{}]", known->second, entry.id)};
}

Expressions::Text Expressions::formula(const Node& node) {
  std::string arguments;
  for (const NodeId input : node.operands) arguments += ", " + number(input);
  const FixedValue start{none, FixedValue::Part::code, node.id * numerics::formula_floats};
  return {
      fmt::format("formula(fixed() + {}{})", writer_.placement.fixed_slots.at(start), arguments)};
}

Expressions::Text Expressions::compose(NodeId id) {
  const Node& node = graph_[id];
  const auto [a, b, c] = node.first_three();
  if (node.op == Op::exact) return exact(a);
  if (node.op == Op::propagator) return propagator(node);
  if (node.op == Op::formula) return formula(node);
  if (!node.is(Operation::arithmetic)) return read(id);
  if (node.op == Op::select || node.is(Operation::truth)) return logical(node);
  const char* code = operation(node.op).code;
  if (node.op == Op::negate) return {code + operand(a), false, false};
  if (node.op == Op::add || node.op == Op::subtract || node.op == Op::multiply)
    return {fmt::format("{} {} {}", operand(a), code, operand(b)), false, false};
  const bool by_number = b != none && graph_[b].op == Op::literal && std::isfinite(graph_[b].value);
  if (node.op == Op::divide && by_number && writer_.plan.shape.target.gpu &&
      std::abs(std::logb(graph_[b].value)) < 60)
    code = "divide_by_literal";
  std::vector<std::string> arguments;
  for (const NodeId input : node.operands) arguments.push_back(number(input));
  const bool is_bound = (node.op == Op::minimum || node.op == Op::maximum) &&
                        (by_number || graph_[b].op == Op::parameter);
  return {fmt::format("{}{}({})", code, is_bound ? "<true>" : "", fmt::join(arguments, ", "))};
}

}  // namespace spikevote::compile
