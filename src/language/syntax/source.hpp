#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace spikevote::language {

/// Past one of these a model is refused. docs/language.md lists them for users.
namespace most {
inline constexpr std::size_t text_bytes = 1'000'000;
inline constexpr int nesting = 64;
inline constexpr int terms = 100'000;
inline constexpr std::size_t groups = 256;
inline constexpr std::size_t files = 32;  ///< The model, and those that it uses.
inline constexpr int cells = 1'048'576;
inline constexpr int delay_steps = 10'000;
inline constexpr int trial_steps = 10'000'000;  ///< And passes of `repeat`.
}  // namespace most

/// A place in a model's files. Its lower half is a position, which counts their bytes. Its upper
/// half is a context, which tells the copies of a template or a `def` apart.
using Offset = std::uint64_t;

inline Offset position_of(Offset at) { return at & UINT32_MAX; }
inline Offset context_of(Offset at) { return at - position_of(at); }

/// One file's text, with plain line ends and no BOM.
struct SourceFile {
  std::string name;
  std::string text;
  Offset start = 0;
  std::vector<std::size_t> line_starts{0};
  std::optional<Offset> used_at;
  bool is_library = false;
};

/// A model's file, and those that it uses. A copy shares their texts.
class Source {
 public:
  /// These two throw InputError if the text is too long or not UTF-8.
  Source(std::string name, std::string_view text) { add_file({std::move(name)}, text); }
  const SourceFile& add_file(SourceFile file, std::string_view text);

  /// A new context. A message about a place in it shows `cause` too, with these words.
  Offset add_context(Offset cause, const char* words);

  /// Keeps a name that no file has.
  std::string_view keep(std::string name);

  [[nodiscard]] const SourceFile& file_at(Offset at) const;

  /// The line of the model's own file that leads to a place.
  [[nodiscard]] int line_number(Offset at) const;

  /// The place and the message, then the line with a mark under it, and then what led there.
  [[nodiscard]] std::string cite(Offset at, std::string_view message) const;

  /// Throws that as an InputError.
  [[noreturn]] void fail(Offset at, std::string_view message) const;

 private:
  using Cause = std::pair<Offset, const char*>;

  [[nodiscard]] std::optional<Cause> cause_of(Offset at) const;

  std::vector<std::shared_ptr<const SourceFile>> files_;
  std::vector<Cause> contexts_;
  std::vector<std::shared_ptr<const std::string>> names_;
};

/// Such as `. Did you mean "tau"?`, or nothing if no name is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

}  // namespace spikevote::language
