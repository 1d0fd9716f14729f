#include "study/csv.hpp"

#include <fmt/format.h>
#include <libcsv/csv.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <memory>
#include <vector>

#include "model/error.hpp"

namespace spikevote {
namespace {

/// What libcsv's callbacks collect.
struct Rows {
  static void add_cell(void* text, std::size_t size, void* self) {
    auto& cells = static_cast<Rows*>(self)->cells;
    size == 0 ? cells.emplace_back() : cells.emplace_back(static_cast<const char*>(text), size);
  }

  static void end_row(int terminator, void* self) {
    Rows& rows = *static_cast<Rows*>(self);
    const bool second_half_of_crlf =
        terminator == '\n' && rows.terminator == '\r' && rows.cells.empty();
    rows.terminator = terminator;
    if (!second_half_of_crlf) rows.finished.push_back(std::exchange(rows.cells, {}));
  }

  std::vector<std::vector<std::string>> finished;
  std::vector<std::string> cells;
  int terminator = 0;
};

}  // namespace

void for_each_csv_row(
    const std::string& name, std::string_view text,
    const std::function<void(std::size_t, std::span<const std::string>)>& action) {
  namespace conv = boost::locale::conv;
  try {
    conv::utf_to_utf<char>(std::to_address(text.begin()), std::to_address(text.end()), conv::stop);
  } catch (const conv::conversion_error&) {
    throw InputError(name + ": it is not UTF-8 text. Save it as \"CSV UTF-8\"");
  }
  if (constexpr std::string_view bom = "\xEF\xBB\xBF"; text.starts_with(bom))
    text.remove_prefix(bom.size());

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  Rows rows;
  std::size_t row = 0;
  for (bool more = true; more;) {
    const std::string_view piece = text.substr(0, 65536);
    text.remove_prefix(piece.size());
    more = !piece.empty();
    const bool sound = more ? csv_parse(&parser, piece.data(), piece.size(), Rows::add_cell,
                                        Rows::end_row, &rows) == piece.size()
                            : csv_fini(&parser, Rows::add_cell, Rows::end_row, &rows) == 0;
    for (const auto& cells : std::exchange(rows.finished, {})) {
      ++row;
      if (!std::ranges::all_of(cells, &std::string::empty)) action(row, cells);
    }
    if (!sound)
      throw InputError(
          fmt::format("{}: row {}: a quote is out of place, or never closed", name, row + 1));
  }
}

std::string csv_text(std::string_view text) {
  std::string cell(text);
  if (cell.find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",\"\r\n") == std::string::npos && !cell.starts_with(' ') &&
      !cell.ends_with(' ')) {
    return cell;
  }
  std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), '\0');
  csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
  return quoted;
}

}  // namespace spikevote
