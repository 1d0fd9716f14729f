#pragma once

// What `spikevote check` prints, for the first point of a study that has a model.

#include "run/hardware.hpp"

namespace spikevote {

std::string describe_model(const Study& study, const Hardware& hardware);
std::string model_source(const Study& study, const Hardware& hardware);

/// The model after a lowering, or after a pass of the back end's compiler.
std::string model_after(const Study& study, const Hardware& hardware, const std::string& pass);

}  // namespace spikevote
