#include "language/ir/print.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace spikevote::language {
namespace {

class Printer {
 public:
  Printer(const Program& program, std::string margin)
      : program_(program), margin_(std::move(margin)) {}

  std::string line_of(const Statement& statement) {
    constexpr std::array kinds{"set",        "gather",    "connect",  "order delays",  "fill ring",
                               "write ring", "read ring", "catch up", "mark",          "send",
                               "watch",      "post",      "tally",    "derivative of", "require",
                               "branch",     "stop",      "run",      "repeat"};
    for (const NodeId id : program_.graph.schedule(statement.roots())) add(id);
    std::string line = statement.is_control() ? "" : program_.groups[statement.group].name + ": ";
    line += kinds.at(static_cast<int>(statement.kind));
    if (statement.outgoing) line += " outgoing";
    constexpr std::array rules{"",        " each",    " by gaps", " one",
                               " inputs", " outputs", " pairs",   " a table"};
    line += rules.at(static_cast<int>(statement.rule.kind));
    for (const auto& [variable, value] : statement.sets)
      line +=
          fmt::format(" {}{}", name_of(variable), value == none ? "" : " = " + texts_.at(value));
    if (statement.ring != none) line += " from " + name_of(statement.ring);
    if (statement.count != none) line += fmt::format(" [{}]", texts_.at(statement.count));
    if (statement.condition != none)
      line += (statement.is_loop() ? " until " : " if ") + texts_.at(statement.condition);
    return parts_ + margin_ + line + "\n";
  }

 private:
  [[nodiscard]] std::string name_of(int variable) const {
    const Variable& own = program_.variables[variable];
    return own.is_declared() ? own.name : fmt::format("{{{} {}}}", own.name, variable);
  }

  [[nodiscard]] std::string head_of(const Node& node) const {
    if (node.op == Op::literal) return fmt::format("{}", node.value);
    if (node.op == Op::parameter) return program_.parameters[node.id].key;
    const std::string side = node.members() == on::pre ? "pre." : "";
    if (node.op == Op::index) return side + "i";
    if (node.op == Op::load) return side + name_of(node.id);
    const std::string name = operation(node.op).name;
    return node.is(Operation::reads_variable) ? name + " " + program_.name_of(node.id) : name;
  }

  void add(NodeId id) {
    const Node& node = program_.graph[id];
    std::vector<std::string> operands;
    for (const NodeId operand : node.operands) operands.push_back(texts_.at(operand));
    std::string text = head_of(node);
    if (!operands.empty()) text += fmt::format("({})", fmt::join(operands, ", "));
    if (text.size() > 70) {
      parts_ += fmt::format("{}%{} = {}\n", margin_, id, text);
      text = fmt::format("%{}", id);
    }
    texts_[id] = std::move(text);
  }

  const Program& program_;
  std::string margin_;
  std::map<NodeId, std::string> texts_;
  std::string parts_;
};

}  // namespace

std::string to_text(const Program& program, const Statement& statement, const std::string& margin) {
  return Printer(program, margin).line_of(statement);
}

std::string to_text(const Program& program, const Statements& statements,
                    const std::string& margin) {
  std::string text;
  for (const Statement& statement : statements) {
    text += to_text(program, statement, margin) + to_text(program, statement.body, margin + "  ");
    if (statement.otherwise.empty()) continue;
    text += margin + (statement.is_loop() ? "before each:\n" : "else\n") +
            to_text(program, statement.otherwise, margin + "  ");
  }
  return text;
}

std::string to_text(const Program& program) {
  constexpr std::array names{"constants", "states", "trial states", "step", "trial"};
  std::string text;
  for (std::size_t k = 0; const Statements* section : program.sections())
    text += fmt::format("{}:\n{}", names.at(k++), to_text(program, *section, "  "));
  return text;
}

}  // namespace spikevote::language
