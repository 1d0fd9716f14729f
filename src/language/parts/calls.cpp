// Copies the statements of the step and the trial, with those of a `def` in place of each call.

#include <fmt/format.h>

#include <algorithm>

#include "language/parts/assembler.hpp"
#include "support/text.hpp"

namespace spikevote::language {

using StatementKind = syntax::Statement::Kind;

void Assembler::spend(Offset at) {
  if (++terms_ <= most::terms) return;
  source_.fail(
      at, fmt::format("the model is over the limit of {} terms, once its parts are written out",
                      most::terms));
}

void Assembler::move(syntax::Expression& text, const Copy& copy) {
  text.at = copy.moved(text.at);
  if (text.kind != syntax::Expression::Kind::chain) spend(text.at);
  text.name = copy.moved(text.name);
  text.group = copy.group(text.group);
  for (Name& sign : text.operators) sign = copy.moved(sign);
  for (syntax::Expression& operand : text.operands) move(operand, copy);
}

syntax::Expression Assembler::copied(syntax::Expression text, const Copy& copy) {
  move(text, copy);
  return text;
}

/// Only the statements of a def can be wrong here, since the parser has checked the others.
void Assembler::check_level(const syntax::Statement& text, Offset at, bool in_block) const {
  const bool needs_a_block = text.kind <= StatementKind::let || text.kind == StatementKind::side;
  if (needs_a_block && !in_block)
    source_.fail(
        at, fmt::format("this can stand only in a block, so call its def under \"{}:\"", caller_));
  if (in_block && (text.kind == StatementKind::block || text.kind >= StatementKind::run))
    source_.fail(at, fmt::format("this can't stand in a block, so call its def outside one, with "
                                 "\"{}.\" before its name",
                                 caller_));
}

/// `block` is empty outside every block.
void Assembler::write_out(const Statements& text, const Copy& copy, Name block, Statements& out) {
  for (const syntax::Statement& line : text) {
    const Offset at = copy.moved(line.at);
    spend(at);
    if (++depth_ > 4 * most::nesting)
      source_.fail(at,
                   fmt::format("this is over the limit of {} levels of nesting", most::nesting));
    check_level(line, at, !block.text.empty());
    if (line.kind == StatementKind::call && line.value) {
      call(*line.value, copy, block, out);
    } else if (line.kind == StatementKind::block) {
      for (const Name name : line.groups) {
        out.push_back({.kind = line.kind, .at = at, .groups = {copy.group(name)}});
        write_out(line.body, copy, copy.group(name), out.back().body);
      }
    } else {
      syntax::Statement own{.kind = line.kind,
                            .at = at,
                            .name = copy.moved(line.name),
                            .operation = copy.moved(line.operation),
                            .unit = line.unit,
                            .comment = line.comment};
      if (!line.groups.empty())
        own.name.text =
            source_.keep(fmt::format("{}_{}", copy.group(line.groups[0]).text, line.name.text));
      if (line.value) own.value = copied(*line.value, copy);
      if (line.condition) own.condition = copied(*line.condition, copy);
      write_out(line.body, copy, block, own.body);
      out.push_back(std::move(own));
    }
    --depth_;
  }
}

void Assembler::call(const syntax::Expression& text, const Copy& copy, Name block,
                     Statements& out) {
  const Offset at = copy.moved(text.at);
  const bool in_block = !block.text.empty();
  std::string_view group = copy.group(text.group).text;
  if (group.empty()) group = in_block ? block.text : caller_;
  if (in_block && group != block.text)
    source_.fail(at,
                 fmt::format(R"(a block calls only its own group's defs, and this is that of "{}")",
                             block.text));
  std::vector<std::string> known;
  if (!outlines_.contains(group)) {
    for (const auto& [name, outline] : outlines_) known.emplace_back(name);
    source_.fail(at, fmt::format(R"(there is no group "{}"{})", group, suggestion(group, known)));
  }
  const auto& definitions = outlines_.at(group).definitions;
  if (!definitions.contains(text.name.text)) {
    for (const auto& [name, parts] : definitions) known.emplace_back(name);
    source_.fail(at, fmt::format(R"("{}" has no def "{}"{})", group, text.name.text,
                                 suggestion(text.name.text, known)));
  }
  const std::string_view outer = std::exchange(caller_, group);
  for (const auto& [definition, inherited] : definitions.at(text.name.text)) {
    if (std::ranges::count(open_calls_, definition) > 0)
      source_.fail(at, fmt::format(R"("{}" would call itself, and a def can't be recursive)",
                                   text.name.text));
    Copy callee{source_.add_context(at, "in this call"), inherited.groups};
    callee.groups.emplace("self", group);
    open_calls_.push_back(definition);
    write_out(definition->body, bind(text, *definition, copy, callee, in_block, out), block, out);
    open_calls_.pop_back();
  }
  caller_ = outer;
}

/// Each argument becomes a let. Outside a block, one can also name a group.
Assembler::Copy Assembler::bind(const syntax::Expression& call,
                                const syntax::Definition& definition, const Copy& caller,
                                Copy callee, bool in_block, Statements& out) {
  if (call.operands.size() != definition.arguments.size())
    source_.fail(
        callee.moved(definition.name.at),
        fmt::format("{} takes {}, not {}", call.name.text,
                    counted(definition.arguments.size(), "argument"), call.operands.size()));
  std::set<std::string_view> seen;
  for (std::size_t k = 0; k < call.operands.size(); ++k) {
    const syntax::Expression& given = call.operands[k];
    const Name name = callee.moved(definition.arguments[k]);
    if (!seen.insert(name.text).second) source_.fail(name.at, "two arguments have this name");
    const std::string_view group = caller.group(given.name).text;
    if (!in_block && given.kind == syntax::Expression::Kind::name && given.group.text.empty() &&
        given.operands.empty() && outlines_.contains(group)) {
      callee.groups[name.text] = group;
    } else {
      out.push_back({.kind = StatementKind::let,
                     .at = name.at,
                     .name = name,
                     .value = copied(given, caller),
                     .is_argument = true});
    }
  }
  return callee;
}

/// This finds a def that calls itself even if nothing else calls it.
void Assembler::check_no_recursion(const Outline& outline, const Statements& text,
                                   std::map<std::string_view, bool>& is_done, int depth) const {
  for (const syntax::Statement& line : text) {
    if (depth > 4 * most::nesting)
      source_.fail(line.at,
                   fmt::format("this is over the limit of {} levels of nesting", most::nesting));
    if (line.kind != StatementKind::block)
      check_no_recursion(outline, line.body, is_done, depth + 1);
    if (line.kind != StatementKind::call || !line.value || !line.value->group.text.empty())
      continue;
    const std::string_view name = line.value->name.text;
    if (!outline.definitions.contains(name)) continue;
    const auto [known, is_new] = is_done.try_emplace(name, false);
    if (!is_new && !known->second)
      source_.fail(line.at,
                   fmt::format(R"("{}" would call itself, and a def can't be recursive)", name));
    if (!is_new) continue;
    for (const auto& part : outline.definitions.at(name))
      check_no_recursion(outline, part.text->body, is_done, depth + 1);
    known->second = true;
  }
}

}  // namespace spikevote::language
