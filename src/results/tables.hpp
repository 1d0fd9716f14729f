#pragma once

#include "results/results.hpp"

namespace spikevote {

/// Writes summary.csv and runs.csv into the folder, and comparisons.csv if there is a baseline.
void write_tables(const Results& results, const std::filesystem::path& folder);
/// Only the last of those.
void write_comparisons(const Results& results, const std::filesystem::path& folder);

/// A paired test, as the cells of a CSV file.
inline constexpr const char* test_columns =
    "runs,difference,low,high,effect_size,p_value,p_holm,test";
std::string test_cells(const PairedTest& test, double corrected_p);

/// The shortest text that reads back the same, or nothing for NaN.
std::string number_cell(double value);
std::string label_cell(const Axis& axis, std::size_t position);

}  // namespace spikevote
