#include "language/syntax/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace spikevote::language {
namespace {

bool starts_letter(char byte) { return static_cast<unsigned char>(byte) / 64 != 2; }

int line_in(const SourceFile& file, std::size_t at) {
  return static_cast<int>(std::ranges::upper_bound(file.line_starts, at) -
                          file.line_starts.begin());
}

std::size_t byte_in(const SourceFile& file, Offset at) {
  return std::min(position_of(at) - file.start, file.text.size() - 1);
}

std::string cite_in(const SourceFile& file, std::size_t at, std::string_view message) {
  const std::string& text = file.text;
  const std::size_t line_start = file.line_starts[line_in(file, at) - 1];
  const auto column =
      1 + std::ranges::count_if(std::string_view(text).substr(line_start, at - line_start),
                                starts_letter);
  // Of a very long line, only the part around the place is shown.
  constexpr std::size_t reach = 160;
  std::size_t start = std::max(line_start, std::max(at, reach) - reach);
  std::size_t end = std::min(text.find('\n', at), at + reach);
  while (!starts_letter(text[start])) ++start;
  while (!starts_letter(text[end])) ++end;
  std::string line = text.substr(start, end - start);
  std::ranges::replace_if(
      line, [](char byte) { return byte >= 0 && byte < ' ' && byte != '\t'; }, ' ');
  std::string margin;
  for (const char byte : line.substr(0, at - std::min(start, at))) {
    if (starts_letter(byte)) margin += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("{}:{}:{}: {}\n{}\n{}^", file.name, line_in(file, at), column, message, line,
                     margin);
}

}  // namespace

const SourceFile& Source::add_file(SourceFile file, std::string_view text) {
  if (text.size() > most::text_bytes)
    throw InputError(fmt::format("{}: a model can have at most 1 MB of text", file.name));
  check_utf8(file.name, text, "UTF-8");
  text = without_bom(text);
  for (std::size_t k = 0; k < text.size(); ++k) {
    if (text.substr(k, 2) == "\r\n") continue;
    file.text += text[k] == '\r' ? '\n' : text[k];
    if (file.text.back() == '\n') file.line_starts.push_back(file.text.size());
  }
  if (!file.text.ends_with('\n')) file.text += '\n';
  if (!files_.empty()) file.start = files_.back()->start + files_.back()->text.size() + 1;
  return *files_.emplace_back(std::make_shared<SourceFile>(std::move(file)));
}

Offset Source::add_context(Offset cause, const char* words) {
  contexts_.emplace_back(cause, words);
  return Offset{contexts_.size()} << 32U;
}

std::string_view Source::keep(std::string name) {
  return *names_.emplace_back(std::make_shared<std::string>(std::move(name)));
}

const SourceFile& Source::file_at(Offset at) const {
  return **std::prev(std::ranges::upper_bound(files_, position_of(at), {}, &SourceFile::start));
}

std::optional<Source::Cause> Source::cause_of(Offset at) const {
  if (context_of(at) != 0) return contexts_.at((at >> 32U) - 1);
  if (const auto used_at = file_at(at).used_at) return Cause(*used_at, "that file is used here");
  return std::nullopt;
}

int Source::line_number(Offset at) const {
  while (&file_at(at) != files_.front().get()) at = cause_of(at).value_or(Cause()).first;
  return line_in(*files_.front(), byte_in(*files_.front(), at));
}

std::string Source::cite(Offset at, std::string_view message) const {
  std::string text = cite_in(file_at(at), byte_in(file_at(at), at), message);
  if (const auto cause = cause_of(at)) text += "\n" + cite(cause->first, cause->second);
  return text;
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
