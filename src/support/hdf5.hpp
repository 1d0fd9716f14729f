#pragma once

// What the readers and the writer of HDF5 files share.

#include <hdf5.h>

#include <cerrno>
#include <mutex>
#include <utility>

namespace spikevote::hdf5 {

/// Raised by any HDF5 call that fails. Whoever catches it adds the file's name.
struct Failure {
  int cause;
};

template <class Status>
Status checked(Status status) {
  if (status < 0) throw Failure{errno};
  return status;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  /// Closing a dataset or a file writes what HDF5 has held back, so it can fail.
  void close() { checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

  operator hid_t() const { return id_; }  // NOLINT(*-explicit-*)

 private:
  hid_t id_;
};

/// While it lives, no other thread is in the library.
class Session {
 public:
  Session() {
    H5dont_atexit();  // Its clean-up crashes on a file that could not be closed.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }

 private:
  static std::recursive_mutex& mutex() {
    static std::recursive_mutex only;
    return only;
  }

  std::scoped_lock<std::recursive_mutex> lock_{mutex()};
};

}  // namespace spikevote::hdf5
