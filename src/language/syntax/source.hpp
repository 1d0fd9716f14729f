#pragma once

#include <string>
#include <vector>

namespace spikevote::language {

/// Past one of these a model is refused. docs/language.md lists them for users.
namespace most {
inline constexpr std::size_t text_bytes = 1'000'000;
inline constexpr int nesting = 64;
inline constexpr int terms = 100'000;
inline constexpr std::size_t groups = 256;
inline constexpr int cells = 1'048'576;
inline constexpr int delay_steps = 10'000;
inline constexpr int trial_steps = 10'000'000;  ///< And passes of `repeat`.
}  // namespace most

/// A place in the text, as a count of bytes.
using Offset = std::uint32_t;

/// A model's text, with plain line ends and no BOM.
class Source {
 public:
  /// Throws InputError if the text is too long or not UTF-8.
  Source(std::string name, std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] int line_number(Offset at) const;
  /// Such as "vote.model:52:18".
  [[nodiscard]] std::string place(Offset at) const;
  /// The place and the message, then the line with a mark under it.
  [[nodiscard]] std::string cite(Offset at, std::string_view message) const;
  /// Throws that as an InputError.
  [[noreturn]] void fail(Offset at, std::string_view message) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<Offset> line_starts_;
};

/// Such as `. Did you mean "tau"?`, or nothing if no name is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

}  // namespace spikevote::language
