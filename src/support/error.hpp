#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace spikevote {

/// Something that the user gave is wrong. The command exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An InputError that already says where.
class LocatedError : public InputError {
 public:
  using InputError::InputError;
  LocatedError(const std::string& origin, const std::string& message)
      : InputError(origin + ": " + message) {}
};

/// Values that don't fit together. The study adds where the first of `keys` that it sets stands.
class KeyError : public InputError {
 public:
  KeyError(std::vector<std::string> keys, const std::string& message)
      : InputError(message), keys_(std::move(keys)) {}

  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }

 private:
  std::vector<std::string> keys_;
};

}  // namespace spikevote
