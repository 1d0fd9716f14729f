// netCDF-4 is HDF5 with dimension scales and with the order of creation tracked. Writing it through
// HDF5 spares the project libnetcdf and its dozens of dependencies.

#include "store/netcdf.hpp"

#include <hdf5.h>
#include <hdf5_hl.h>

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>

#include "support/atomic_file.hpp"
#include "support/hdf5.hpp"

namespace spikevote {
namespace {

using hdf5::checked;
using hdf5::Handle;

Handle text_type(std::size_t size) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type, size));
  checked(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle space_of(const std::vector<hsize_t>& shape) {
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

void set_attribute(hid_t owner, const std::string& name, hid_t type, const void* value) {
  Handle attribute(H5Acreate2(owner, name.c_str(), type, space_of({}), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute, type, value));
  attribute.close();
}

void set_attribute(hid_t owner, const std::string& name, const std::string& text) {
  const char* letters = text.c_str();
  set_attribute(owner, name, text_type(H5T_VARIABLE), static_cast<const void*>(&letters));
}

void set_attribute(hid_t owner, const std::string& name, std::int64_t number) {
  set_attribute(owner, name, H5T_NATIVE_INT64, &number);
}

/// Without time stamps, equal results make equal files.
Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  checked(H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  checked(H5Pset_obj_track_times(properties, false));
  return properties;
}

/// Chunks that are never written take no room, and read as NaN.
Handle properties_of(const Variable& variable, const std::vector<hsize_t>& shape) {
  Handle properties = creation_properties(H5P_DATASET_CREATE);
  if (!variable.has_gaps) return properties;
  std::vector<hsize_t> chunk(shape.size());
  hsize_t room = variable.is_compressed ? 131'072 : 16'384;
  for (std::size_t k = shape.size(); k-- > 0; room /= shape[k])
    chunk[k] = std::clamp<hsize_t>(room, 1, shape[k]);
  const float missing = std::nanf("");
  checked(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
  checked(H5Pset_fill_value(properties, H5T_NATIVE_FLOAT, &missing));
  if (variable.is_compressed) checked(H5Pset_deflate(properties, 4));
  return properties;
}

template <class Described>
Handle create(hid_t file, const Described& what, hid_t type, const std::vector<hsize_t>& shape,
              const Handle& properties = creation_properties(H5P_DATASET_CREATE)) {
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  Handle dataset(
      H5Dcreate2(file, what.name.c_str(), type, space_of(shape), link, properties, H5P_DEFAULT));
  set_attribute(dataset, "units", what.unit);
  set_attribute(dataset, "long_name", what.meaning);
  return dataset;
}

Handle create_dimension(hid_t file, const Dimension& dimension) {
  if (dimension.unlabelled > 0) {
    Handle dataset = create(file, dimension, H5T_NATIVE_FLOAT, {dimension.size()});
    checked(H5DSset_scale(
        dataset,
        fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", dimension.size())
            .c_str()));
    return dataset;
  }
  const auto write = [&](hid_t type, const void* values) {
    Handle dataset = create(file, dimension, type, {dimension.size()});
    checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    checked(H5DSset_scale(dataset, dimension.name.c_str()));
    return dataset;
  };
  const auto& coordinate = dimension.coordinate;
  if (const auto* whole = std::get_if<0>(&coordinate))
    return write(H5T_NATIVE_INT64, whole->data());
  if (const auto* real = std::get_if<1>(&coordinate)) return write(H5T_NATIVE_DOUBLE, real->data());
  std::vector<const char*> texts;
  for (const std::string& text : std::get<2>(coordinate)) texts.push_back(text.c_str());
  return write(text_type(H5T_VARIABLE), static_cast<const void*>(texts.data()));
}

/// Fills a variable from its start, in large writes.
class Appender {
 public:
  Appender(hid_t file, const Schema& schema, const Variable& variable,
           const std::vector<Handle>& scales)
      : item_bytes_(variable.item_bytes()),
        type_(std::array{H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_INT64}.at(
            static_cast<std::size_t>(variable.type))),
        shape_(widened(schema.shape(variable))),
        dataset_(create(file, variable, type_, shape_, properties_of(variable, shape_))) {
    for (unsigned k = 0; k < shape_.size(); ++k) {
      checked(H5DSattach_scale(dataset_, scales[variable.dimensions[k]], k));
    }
  }

  void append(std::span<const std::byte> values) {
    pending_.insert(pending_.end(), values.begin(), values.end());
    if (pending_.size() >= 4'000'000) flush();
  }

  void skip(std::size_t count) {
    if (count < 1024) {
      const std::vector<float> gap(count, std::nanf(""));
      return append(std::as_bytes(std::span(gap)));
    }
    flush();
    written_ += count;
  }

  /// Writes what is pending as the largest boxes that it can be cut into.
  void flush() {
    for (std::span<const std::byte> rest = pending_; !rest.empty();) {
      const hsize_t left = rest.size() / item_bytes_;
      std::vector<hsize_t> start(shape_.size());
      std::vector<hsize_t> count(shape_.size(), 1);
      hsize_t items = 1;
      bool whole_so_far = true;
      hsize_t index = written_;
      for (std::size_t k = shape_.size(); k-- > 0; index /= shape_[k]) {
        start[k] = index % shape_[k];
        if (whole_so_far) count[k] = std::min(shape_[k] - start[k], left / items);
        items *= count[k];
        whole_so_far = whole_so_far && count[k] == shape_[k];
      }
      const Handle space(H5Dget_space(dataset_));
      if (!shape_.empty())
        checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(),
                                    nullptr));
      checked(H5Dwrite(dataset_, type_, space_of(count), space, H5P_DEFAULT, rest.data()));
      written_ += items;
      rest = rest.subspan(items * item_bytes_);
    }
    pending_.clear();
  }

  void close() {
    flush();
    dataset_.close();
  }

 private:
  static std::vector<hsize_t> widened(const std::vector<std::size_t>& sizes) {
    return {sizes.begin(), sizes.end()};
  }

  std::size_t item_bytes_;
  hid_t type_;
  std::vector<hsize_t> shape_;
  Handle dataset_;
  hsize_t written_ = 0;
  std::vector<std::byte> pending_;
};

class NetcdfSink final : public DatasetSink {
 public:
  explicit NetcdfSink(const std::filesystem::path& path) : path_(path), draft_(path) {}

  void begin(const Schema& schema) override {
    explained([&] {
      const Handle properties = creation_properties(H5P_FILE_CREATE);
      checked(
          H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
      // No other process knows the draft, and some file systems have no locks.
      const Handle access(H5Pcreate(H5P_FILE_ACCESS));
      checked(H5Pset_file_locking(access, false, true));
      const hid_t file =
          file_.emplace(H5Fcreate(draft_.draft().c_str(), H5F_ACC_TRUNC, properties, access));
      for (const auto& attribute : schema.attributes) {
        std::visit([&](const auto& value) { set_attribute(file, attribute.first, value); },
                   attribute.second);
      }
      std::vector<Handle> scales;
      scales.reserve(schema.dimensions.size());
      for (const Dimension& dimension : schema.dimensions)
        scales.push_back(create_dimension(file, dimension));
      for (const Variable& variable : schema.variables)
        variables_.emplace_back(file, schema, variable, scales);
      for (Handle& scale : scales) scale.close();
    });
  }

  void append(std::size_t variable, std::span<const std::byte> values) override {
    explained([&] { variables_[variable].append(values); });
  }

  void skip(std::size_t variable, std::size_t count) override {
    explained([&] { variables_[variable].skip(count); });
  }

  void end() override {
    explained([&] {
      for (Appender& variable : variables_) variable.close();
      if (file_) file_->close();
    });
    draft_.commit();
  }

 private:
  template <class Action>
  void explained(Action action) {
    try {
      errno = 0;
      action();
    } catch (const hdf5::Failure& failure) {
      throw std::system_error(failure.cause != 0 ? failure.cause : EIO, std::generic_category(),
                              "can't write " + path_.string());
    }
  }

  hdf5::Session session_;
  std::filesystem::path path_;
  AtomicFile draft_;
  std::optional<Handle> file_;
  std::vector<Appender> variables_;
};

}  // namespace

std::unique_ptr<DatasetSink> make_netcdf_sink(const std::filesystem::path& path) {
  return std::make_unique<NetcdfSink>(path);
}

}  // namespace spikevote
