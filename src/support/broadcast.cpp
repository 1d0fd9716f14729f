#include "support/broadcast.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/error.hpp"

namespace spikevote {

Broadcast::Broadcast(const std::string& name, std::span<const double> values,
                     std::span<const std::size_t> shape, std::vector<std::size_t> wanted)
    : values_(values), wanted_(std::move(wanted)), strides_(wanted_.size()) {
  bool fits = shape.size() <= wanted_.size();
  std::size_t size = 1;
  for (std::size_t back = 1; fits && back <= shape.size(); ++back) {
    const std::size_t own = shape[shape.size() - back];
    fits = own == 1 || own == wanted_[wanted_.size() - back];
    strides_[wanted_.size() - back] = own == 1 ? 0 : size;
    size *= own;
  }
  if (fits && size == values.size()) return;
  throw InputError(
      fmt::format("\"{}\" has the shape ({}), which values of the shape ({}) don't fit", name,
                  fmt::join(wanted_, ", "), fmt::join(shape, ", ")));
}

}  // namespace spikevote
