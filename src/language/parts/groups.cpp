// Gives each group the declarations of what it is like.

#include <fmt/format.h>

#include <algorithm>

#include "language/parts/assembler.hpp"
#include "language/parts/library.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

using Identity = std::pair<syntax::Side, std::string_view>;

Identity identity_of(const syntax::Declaration& text) { return {text.side, text.name.text}; }

template <class Text>
Identity identity_of(const Text& text) {
  return {syntax::Side::neither, text.name.text};
}

template <class Items>
std::map<Identity, std::size_t> places_of(const Items& items) {
  std::map<Identity, std::size_t> places;
  for (const auto& item : items) places.emplace(identity_of(*item.text), places.size());
  return places;
}

bool gives_size(const syntax::Declaration& text) {
  return text.kind == syntax::Declaration::Kind::members || text.name.text == "cells";
}

}  // namespace

syntax::Model assemble(const ModelText& text, const Choices& choices, Source& source,
                       bool with_statements) {
  return Assembler(text, choices, source).assemble(with_statements);
}

syntax::Model Assembler::assemble(bool with_statements) {
  const syntax::Model& own = text_.own();
  for (const syntax::Model& file : text_.files()) {
    std::ranges::copy(file.functions, std::back_inserter(model_.functions));
    if (&file != &own) parts_digest_ += file.functions_digest;
  }
  for (const syntax::Group& group : own.groups) add_group(group, {});
  model_.step_length = own.step_length;
  if (with_statements) {
    write_out(own.step, {}, {}, model_.step);
    write_out(own.trial, {}, {}, model_.trial);
  }
  model_.digest = parts_digest_.empty() ? own.digest : digest(own.digest + parts_digest_);
  return std::move(model_);
}

void Assembler::add_group(const syntax::Group& text, const Copy& copy) {
  const Name name = copy.moved(text.name);
  if (model_.groups.size() == most::groups)
    source_.fail(name.at, fmt::format("a model can have at most {} groups", most::groups));
  Outline outline = outline_of(text, copy);
  syntax::Group& group = model_.groups.emplace_back(
      syntax::Group{text.kind, name, copy.group(text.from), copy.group(text.to)});
  for (const auto& [original, inherited] : outline.declarations) {
    const Copy how = with_self(inherited, name.text);
    syntax::Declaration& own = group.declarations.emplace_back(*original);
    for (Name* part : {&own.name, &own.choice, own.columns.data(), &own.columns[1]})
      *part = how.moved(*part);
    move(own.value, how);
  }
  for (const auto& [original, how] : outline.formulas) {
    syntax::Function& own = group.formulas.emplace_back(*original);
    own.name = how.moved(own.name);
    move(own.value, how);
  }
  std::map<std::string_view, bool> is_done;
  for (const auto& [called, parts] : outline.definitions) {
    for (const auto& part : parts) check_no_recursion(outline, part.text->body, is_done, 0);
  }
  const auto companions = std::exchange(outline.groups, {});
  outlines_.emplace(name.text, std::move(outline));
  if (++depth_ > most::nesting)
    source_.fail(name.at, "this template brings along a group that is like itself");
  for (const auto& [original, how] : companions) add_group(*original, with_self(how, name.text));
  --depth_;
}

Assembler::Copy Assembler::with_self(Copy copy, std::string_view group) const {
  const auto& groups = text_.own().groups;
  const auto is_self = [](const syntax::Group& one) { return one.name.text == "self"; };
  if (copy.context != 0 || std::ranges::none_of(groups, is_self))
    copy.groups.emplace("self", group);
  return copy;
}

Assembler::Outline Assembler::outline_of(const syntax::Group& text, const Copy& copy) {
  Outline all = text.like.empty() ? Outline{text.kind} : inherit(copy.moved(chosen(text)), text);
  for (const Name part : text.with) join(all, inherit(copy.moved(part), text), copy.moved(part));
  add_own(all, text, copy);
  return all;
}

syntax::Name Assembler::chosen(const syntax::Group& text) const {
  std::set<std::string_view> seen;
  for (const Name part : text.has_choice ? text.like : std::vector<Name>()) {
    if (!seen.insert(part.text).second) source_.fail(part.at, "this choice is listed twice");
  }
  const auto choice = choices_.find(choice_key_of(text));
  if (!text.has_choice || choice == choices_.end()) return text.like.front();
  return *std::ranges::find(text.like, choice->second, &Name::text);
}

/// In a template, a name means another template. Elsewhere a group above comes first.
Assembler::Outline Assembler::inherit(Name part, const syntax::Group& heir) {
  const syntax::Group* text = text_.find_template(part.text);
  const bool is_group = outlines_.contains(part.text) && open_templates_.empty() &&
                        (context_of(part.at) == 0 || text == nullptr);
  if (!is_group && text == nullptr) unknown_part(part);
  if ((is_group ? outlines_.at(part.text).kind : text->kind) != heir.kind)
    source_.fail(part.at, "a group can be like only one of its own kind");
  if (is_group) {
    parts_digest_ += heir.has_choice ? part.text : "";
    return outlines_.at(part.text);
  }
  if (std::ranges::count(open_templates_, text) > 0)
    source_.fail(part.at, fmt::format(R"("{}" would be like itself)", part.text));
  if (std::ssize(open_templates_) > most::nesting)
    source_.fail(part.at,
                 fmt::format("this is over the limit of {} levels of nesting", most::nesting));
  spend(part.at);
  parts_digest_ += text->digest;
  open_templates_.push_back(text);
  Outline all = outline_of(*text, {source_.add_context(part.at, "that part is taken here")});
  open_templates_.pop_back();
  return all;
}

void Assembler::unknown_part(Name name) const {
  std::vector<std::string> known = text_.template_names();
  for (const syntax::Group& group : text_.own().groups) {
    if (group.name.text == name.text)
      source_.fail(name.at, open_templates_.empty()
                                ? fmt::format(R"("{}" must be declared above this line)", name.text)
                                : "a template can be like only another template");
    known.emplace_back(group.name.text);
  }
  for (const LibraryPart& part : library_parts()) {
    if (part.name == name.text)
      source_.fail(name.at, fmt::format(R"("{}" is in the library. Add the line: use {})",
                                        part.name, part.library));
  }
  source_.fail(name.at, fmt::format(R"(there is no group or template "{}"{})", name.text,
                                    suggestion(name.text, known)));
}

void Assembler::join(Outline& all, const Outline& part, Name name) const {
  const auto append = [&](auto& items, const auto& more) {
    const auto places = places_of(items);
    for (const auto& item : more) {
      const auto known = places.find(identity_of(*item.text));
      if (known == places.end()) {
        items.push_back(item);
      } else if (items[known->second].text != item.text) {
        source_.fail(name.at,
                     fmt::format(R"("{}" has "{}", and so has a part before it. Rename one)",
                                 name.text, item.text->name.text));
      }
    }
  };
  append(all.declarations, part.declarations);
  append(all.formulas, part.formulas);
  append(all.groups, part.groups);
  for (const auto& [called, more] : part.definitions) {
    auto& bodies = all.definitions[called];
    for (const auto& body : more) {
      if (std::ranges::count(bodies, body.text, &Inherited<syntax::Definition>::text) == 0)
        bodies.push_back(body);
    }
  }
}

/// What a group has of its own takes the place of what it copied under the same name.
void Assembler::add_own(Outline& all, const syntax::Group& text, const Copy& copy) {
  // A size of its own replaces the one that it copied, in either form.
  const auto size = std::ranges::find_if(text.declarations, gives_size);
  if (text.kind == syntax::Group::Kind::population && size != text.declarations.end()) {
    std::erase_if(all.declarations, [&](const auto& other) {
      return gives_size(*other.text) && other.text->name.text != size->name.text;
    });
  }
  std::set<Identity> seen;
  const auto check_new = [&](const auto& item) {
    if (!seen.insert(identity_of(item)).second)
      source_.fail(copy.moved(item.name.at),
                   fmt::format(R"("{}" already has "{}")", text.name.text, item.name.text));
  };
  const auto replace = [&](auto& items, const auto& own) {
    const auto places = places_of(items);
    for (const auto& item : own) {
      check_new(item);
      const auto known = places.find(identity_of(item));
      (known != places.end() ? items[known->second] : items.emplace_back()) = {&item, copy};
    }
  };
  replace(all.declarations, text.declarations);
  replace(all.formulas, text.formulas);
  replace(all.groups, text.groups);
  seen.clear();
  for (const syntax::Definition& definition : text.definitions) {
    check_new(definition);
    all.definitions[definition.name.text] = {{&definition, copy}};
  }
  // A template's declarations are counted each time that they are taken.
  for (std::size_t k = 0; k < all.declarations.size() && copy.context != 0; ++k)
    spend(copy.moved(text.name.at));
}

}  // namespace spikevote::language
