#pragma once

#include "compile/layout.hpp"

namespace spikevote::compile {

/// A float that the host works out from a node of the plan's graph, or half of a double.
struct FixedValue {
  enum class Part : std::uint8_t { whole, high_bits, low_bits };
  auto operator<=>(const FixedValue&) const = default;

  NodeId node;
  Part part = Part::whole;
};

/// C++ for a CPU, or CUDA for a GPU, that needs only runtime_source() before it.
struct Generated {
  static constexpr const char* entry = "spikevote_launch";

  std::string source;
  std::vector<FixedValue> fixed_values;  ///< What Launch::parameters must hold.
  int threads = 1;
  std::size_t shared_bytes = 0;
};

/// Adds the arrays that the code needs to the layout.
Generated generate(const Plan& plan, Layout& layout);

/// The text of src/numerics and kernels/model, as generated code needs it.
std::string runtime_source(const Target& target, int threads);

}  // namespace spikevote::compile
