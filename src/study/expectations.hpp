#pragma once

// A study's `[[expect]]` tables.

#include "study/study.hpp"

namespace spikevote {

/// The points that an expectation is about. Throws InputError if the study lacks its measure, its
/// block or one of its conditions.
std::vector<std::size_t> points_of(const Study& study, const Expectation& expectation);

/// Such as "above 0.9".
std::string bounds_text(const Expectation& expectation);
bool is_met(const Expectation& expectation, double value);

}  // namespace spikevote
