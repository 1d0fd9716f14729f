#pragma once

#include "compile/family.hpp"
#include "language/lower/lower.hpp"
#include "study/study.hpp"

namespace spikevote {

inline std::shared_ptr<const Family> model_family(language::Program program,
                                                  int numerics = language::numerics_version) {
  return std::make_shared<compile::CompiledFamily>(std::move(program), numerics);
}

/// Of a study that has a model.
inline const language::Program& program_of(const Study& study) {
  return dynamic_cast<const language::ModelFamily&>(*study.family).program();
}

}  // namespace spikevote
