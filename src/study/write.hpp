#pragma once

#include "study/study.hpp"

namespace spikevote {

/// The folder, beside a stored study, that holds its copies of the files that it read.
inline constexpr std::string_view inputs_folder = "inputs";

/// The study with every value resolved. Reading it back gives the same study.
std::string to_toml(const Study& study);

/// Every key with its default, unit and meaning, as a study file.
std::string describe_keys();

std::string toml_string(std::string_view text);

}  // namespace spikevote
