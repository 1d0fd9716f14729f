#pragma once

#include <string>
#include <vector>

namespace spikevote {

/// Such as "1.5 GB", "3.2 M" and "2 min 5 s".
std::string bytes_text(double bytes);
std::string count_text(double count);
std::string duration_text(double seconds);

/// The Levenshtein distance, ignoring case.
std::size_t edits_between(std::string_view a, std::string_view b);

/// A few words for an axis, from a name such as "task.duration" and the comment on it.
std::string label_from(const std::string& name, const std::string& comment);

std::string capitalised(std::string text);

/// Such as "a, b and c".
std::string listed(const std::vector<std::string>& items);

/// Such as "1 point" and "2 points".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace spikevote
