#pragma once

#include "language/family.hpp"
#include "language/lower/lower.hpp"
#include "study/study.hpp"

namespace spikevote {

// families.cpp defines these two.

/// The family of a study that names no model.
std::shared_ptr<const Family> default_family();
std::shared_ptr<const Family> model_family(std::shared_ptr<const language::ModelText> text,
                                           int numerics = language::numerics_version);

/// Of a study that has a model.
inline const language::ModelFamily& model_of(const Study& study) {
  return dynamic_cast<const language::ModelFamily&>(*study.family);
}

/// That of its first point.
inline const language::Program& program_of(const Study& study) {
  return model_of(study).program(study.phases(0).front().parameters);
}

}  // namespace spikevote
