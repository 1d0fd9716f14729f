#include "language/syntax/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

bool starts_letter(char byte) { return static_cast<unsigned char>(byte) / 64 != 2; }

}  // namespace

Source::Source(std::string name, std::string_view text) : name_(std::move(name)), line_starts_{0} {
  if (text.size() > most::text_bytes)
    throw InputError(fmt::format("{}: a model can have at most 1 MB of text", name_));
  check_utf8(name_, text, "UTF-8");
  text = without_bom(text);
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text.substr(k, 2) == "\r\n") continue;
    text_ += text[k] == '\r' ? '\n' : text[k];
    if (text_.back() == '\n') line_starts_.push_back(static_cast<Offset>(text_.size()));
  }
  if (!text_.ends_with('\n')) text_ += '\n';
}

int Source::line_number(Offset at) const {
  at = std::min(at, static_cast<Offset>(text_.size() - 1));
  return static_cast<int>(std::ranges::upper_bound(line_starts_, at) - line_starts_.begin());
}

std::string Source::place(Offset at) const {
  at = std::min(at, static_cast<Offset>(text_.size() - 1));
  const auto before =
      std::string_view(text_).substr(0, at).substr(line_starts_[line_number(at) - 1]);
  return fmt::format("{}:{}:{}", name_, line_number(at),
                     1 + std::ranges::count_if(before, starts_letter));
}

std::string Source::cite(Offset at, std::string_view message) const {
  at = std::min(at, static_cast<Offset>(text_.size() - 1));
  // Of a very long line, only the part around the place is shown.
  constexpr Offset reach = 160;
  std::size_t start = std::max(line_starts_[line_number(at) - 1], std::max(at, reach) - reach);
  std::size_t end = std::min<std::size_t>(text_.find('\n', at), at + reach);
  while (!starts_letter(text_[start])) ++start;
  while (!starts_letter(text_[end])) ++end;
  std::string line = text_.substr(start, end - start);
  std::ranges::replace_if(
      line, [](char byte) { return byte >= 0 && byte < ' ' && byte != '\t'; }, ' ');
  std::string margin;
  for (const char byte : line.substr(0, at - std::min<std::size_t>(start, at))) {
    if (starts_letter(byte)) margin += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}: {}\n{}\n{}^", place(at), message, line, margin);
}

void Source::fail(Offset at, std::string_view message) const {
  throw LocatedError(cite(at, message));
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
  // Edits ignore case, so the letters that are the same settle a tie: "mv" is "mV", and not "MV".
  std::tuple<std::size_t, std::ptrdiff_t, std::string_view> nearest{
      name.size() / 3 + 1 + (name.size() > 2 ? 1 : 0), PTRDIFF_MIN, ""};
  for (const std::string& other : known) {
    if (name.size() > 40 || other.size() > name.size() + 8) continue;
    const bool swapped = name.size() == other.size() && std::ranges::is_permutation(name, other);
    const std::size_t edits = edits_between(name, other);
    const std::ptrdiff_t same_start = std::ranges::mismatch(name, other).in1 - name.begin();
    nearest =
        std::min(nearest, {swapped && edits == 2 ? 1 : edits, edits == 0 ? -same_start : 0, other});
  }
  const std::string_view best = std::get<2>(nearest);
  return best.empty() ? "" : fmt::format(". Did you mean \"{}\"?", best);
}

}  // namespace spikevote::language
