#pragma once

#include <span>
#include <string>
#include <vector>

namespace spikevote {

/// An array that stands for a larger one, by NumPy's rules.
class Broadcast {
 public:
  /// Throws InputError, which starts with `name`, if it doesn't fit.
  Broadcast(const std::string& name, std::span<const double> values,
            std::span<const std::size_t> shape, std::vector<std::size_t> wanted);

  /// By its row-major place in the larger array.
  [[nodiscard]] double operator[](std::size_t place) const {
    std::size_t own = 0;
    for (std::size_t k = wanted_.size(); k-- > 0; place /= wanted_[k])
      own += place % wanted_[k] * strides_[k];
    return values_[own];
  }

 private:
  std::span<const double> values_;
  std::vector<std::size_t> wanted_;
  std::vector<std::size_t> strides_;
};

}  // namespace spikevote
