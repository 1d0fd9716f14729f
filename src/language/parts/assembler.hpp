#pragma once

// Writes a model from parts out in full. groups.cpp gives each group its declarations, and
// calls.cpp puts the statements of a `def` in place of each call.
//
// Before:  template population counter:         After:  population motor:
//              state n = 0                                  state n = 0
//              def add(x):                              step 1 ms:
//                  n += x                                   motor:
//          population motor like counter                        let x = 2
//          step 1 ms:                                           n += x
//              motor:
//                  add(2)
//
// Each call gets a context of its own, and a `let` is seen only by the names in its context. So the
// caller's lets and the def's can't clash.

#include <set>
#include <utility>

#include "language/parts/model_text.hpp"

namespace spikevote::language {

class Assembler {
 public:
  Assembler(const ModelText& text, const Choices& choices, Source& source)
      : text_(text), choices_(choices), source_(source) {}

  syntax::Model assemble(bool with_statements);

 private:
  using Name = syntax::Name;
  using Statements = std::vector<syntax::Statement>;

  /// How a piece of text changes when it is copied.
  struct Copy {
    [[nodiscard]] Offset moved(Offset at) const { return position_of(at) + context; }
    [[nodiscard]] Name moved(Name name) const { return {name.text, moved(name.at)}; }
    [[nodiscard]] Name group(Name name) const {
      return moved({groups.contains(name.text) ? groups.at(name.text) : name.text, name.at});
    }

    Offset context = 0;
    std::map<std::string_view, std::string_view> groups;  ///< For `self`, and for arguments.
  };

  template <class Text>
  struct Inherited {
    const Text* text;
    Copy copy;
  };

  /// All that a group has, of its own and from what it is like.
  struct Outline {
    syntax::Group::Kind kind;
    std::vector<Inherited<syntax::Declaration>> declarations;
    std::vector<Inherited<syntax::Function>> formulas;
    /// Parts that are joined by `with` can each have a def of one name. A call then runs them all.
    std::map<std::string_view, std::vector<Inherited<syntax::Definition>>> definitions;
    std::vector<Inherited<syntax::Group>> groups;
  };

  // groups.cpp
  void add_group(const syntax::Group& text, const Copy& copy);
  Outline outline_of(const syntax::Group& text, const Copy& copy);
  Outline inherit(Name part, const syntax::Group& heir);
  [[nodiscard]] Name chosen(const syntax::Group& text) const;
  void join(Outline& all, const Outline& part, Name name) const;
  void add_own(Outline& all, const syntax::Group& text, const Copy& copy);
  [[nodiscard]] Copy with_self(Copy copy, std::string_view group) const;
  [[noreturn]] void unknown_part(Name name) const;

  // calls.cpp
  void write_out(const Statements& text, const Copy& copy, Name block, Statements& out);
  void check_level(const syntax::Statement& text, Offset at, bool in_block) const;
  void call(const syntax::Expression& text, const Copy& copy, Name block, Statements& out);
  Copy bind(const syntax::Expression& call, const syntax::Definition& definition,
            const Copy& caller, Copy callee, bool in_block, Statements& out);
  void check_no_recursion(const Outline& outline, const Statements& text,
                          std::map<std::string_view, bool>& is_done, int depth) const;
  syntax::Expression copied(syntax::Expression text, const Copy& copy);
  void move(syntax::Expression& text, const Copy& copy);
  void spend(Offset at);

  const ModelText& text_;
  const Choices& choices_;
  Source& source_;
  syntax::Model model_;
  std::map<std::string_view, Outline> outlines_;  ///< Of the groups so far.
  std::vector<const syntax::Group*> open_templates_;
  std::vector<const syntax::Definition*> open_calls_;
  std::string_view caller_;  ///< The group whose def is being written out.
  std::string parts_digest_;
  int terms_ = 0;
  int depth_ = 0;
};

}  // namespace spikevote::language
