#pragma once

#include <map>
#include <string_view>

#include "language/ir/graph.hpp"

namespace spikevote::language {

struct BuiltinFunction {
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Op op;                   ///< `literal` if it is no single operation.
  bool impure = false;     ///< More than its arguments decide it.
  bool gives_way = false;  ///< To a model's own function of that name.
};

inline const std::map<std::string_view, BuiltinFunction>& builtin_functions() {
  static const std::map<std::string_view, BuiltinFunction> all{
      {"exp", {1, 1, Op::exp}},
      {"log", {1, 1, Op::log}},
      {"sqrt", {1, 1, Op::sqrt}},
      {"sin", {1, 1, Op::sin}},
      {"cos", {1, 1, Op::cos}},
      {"tanh", {1, 1, Op::tanh}},
      {"atan2", {2, 2, Op::atan2}},
      {"abs", {1, 1, Op::abs}},
      {"floor", {1, 1, Op::floor}},
      {"round", {1, 1, Op::round}},
      {"exprel", {1, 1, Op::exprel}},
      {"min", {2, SIZE_MAX, Op::minimum}},
      {"max", {2, SIZE_MAX, Op::maximum}},
      {"clip", {3, 3, Op::literal}},
      {"tan", {1, 1, Op::literal, false, true}},
      {"sinh", {1, 1, Op::literal, false, true}},
      {"cosh", {1, 1, Op::literal, false, true}},
      {"log10", {1, 1, Op::literal, false, true}},
      {"ceil", {1, 1, Op::literal, false, true}},
      {"sign", {1, 1, Op::literal, false, true}},
      {"uniform", {0, 0, Op::uniform, true}},
      {"normal", {0, 0, Op::normal, true}},
      {"chance", {1, 1, Op::chance, true}},
      {"poisson", {1, 1, Op::poisson, true, true}},
      {"binomial", {2, 2, Op::binomial, true, true}},
      {"shuffled", {1, 1, Op::shuffled, true, true}},
      {"samples", {1, 1, Op::rows, true, true}},
      {"label", {2, 2, Op::entry, true, true}},
      {"frozen", {1, 3, Op::frozen, true}},
      {"every", {1, 1, Op::every, true}},
      {"rows", {1, 1, Op::rows, true}},
  };
  return all;
}

inline bool is_reduction(std::string_view name) {
  return name == "sum" || name == "mean" || name == "min" || name == "max" || name == "argmax";
}

/// Whether no function of a model's own can have this name.
inline bool is_builtin_function(std::string_view name) {
  return (builtin_functions().contains(name) && !builtin_functions().at(name).gives_way) ||
         is_reduction(name);
}

inline bool reads_network(std::string_view name) {
  return builtin_functions().contains(name) && builtin_functions().at(name).impure;
}

}  // namespace spikevote::language
