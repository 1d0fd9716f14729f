#pragma once

#include <functional>
#include <span>
#include <string>

namespace spikevote {

/// Calls action(row, cells) for each row of UTF-8 CSV that isn't blank. Rows count from 1, as a
/// spreadsheet shows them. Throws InputError, with `name`, if the text is not CSV.
void for_each_csv_row(const std::string& name, std::string_view text,
                      const std::function<void(std::size_t, std::span<const std::string>)>& action);

/// Users' text as one cell. If a spreadsheet would run it as a formula, an apostrophe precedes it.
std::string csv_text(std::string_view text);

}  // namespace spikevote
