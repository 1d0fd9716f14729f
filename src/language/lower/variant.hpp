#pragma once

// A lowered model holds every way in which it might run, each under a switch: a condition on
// parameters, such as "the integrator is rk4" or "this decay is slow". A sweep point runs the
// variant in which its own parameters have settled the switches, and so pays only for what it
// needs.

#include "language/ir/program.hpp"

namespace spikevote::language {

/// For each switch, a variant's name has one of these letters.
inline constexpr char switched_off = '0';
inline constexpr char switched_on = '1';
inline constexpr char left_open = '?';  ///< It can change while a network lives.

/// Variables and results keep their numbers. Settling a switch changes no bit.
Program variant_of(Program program, const std::string& name);

}  // namespace spikevote::language
