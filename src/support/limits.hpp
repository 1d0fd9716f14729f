#pragma once

#include <cstddef>

/// Past one of these a study is refused at once. docs/study-file.md lists them for users.
namespace spikevote::limits {

inline constexpr std::size_t study_file_bytes = 1'000'000;
inline constexpr std::size_t stimulus_file_bytes = 500'000'000;
inline constexpr std::size_t data_file_bytes = 8'000'000'000;  ///< A model's table or events.
inline constexpr std::size_t table_values = 2'000'000'000;     ///< Or events.
inline constexpr std::size_t table_columns = 100'000;
inline constexpr std::size_t title_rows = 100;  ///< Above a table's header.
inline constexpr std::size_t extends_depth = 32;
inline constexpr int nesting = 32;  ///< Of tables and lists, and the parts of a dotted key.
inline constexpr std::size_t name_bytes = 200;
inline constexpr std::size_t axes = 16;
inline constexpr std::size_t phases = 1000;
inline constexpr std::size_t points = 250'000;
inline constexpr std::size_t candidates = 1'000'000;  ///< Of all the points of a search.
inline constexpr std::size_t searched_keys = 200;
inline constexpr std::size_t networks = 10'000'000;
inline constexpr std::size_t blocks = 1'000'000;
inline constexpr double tests = 2e8;  ///< Networks times tests: their measures are held in memory.
inline constexpr double output_bytes = 2e12;

}  // namespace spikevote::limits
