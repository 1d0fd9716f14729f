#include "language/data/arrays.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <regex>

#include "support/error.hpp"
#include "support/limits.hpp"

namespace spikevote::language {
namespace {

using hdf5::Handle;

/// With room for an array of this shape.
Table table_shaped(const std::string& name, const std::vector<double>& shape) {
  double size = 1;
  for (const double extent : shape) size *= extent;
  if (shape.empty() || shape.size() > 3 || size == 0 || size > limits::table_values) {
    throw InputError(
        fmt::format("{}: it has the shape ({}), but a table has one to three dimensions, and from "
                    "1 to 2 billion numbers",
                    name, fmt::join(shape, ", ")));
  }
  return {.columns = shape.size() > 1 ? static_cast<int>(shape[1]) : 1,
          .depth = shape.size() > 2 ? static_cast<int>(shape[2]) : 1,
          .has_depth = shape.size() > 2,
          .values = std::vector<float>(static_cast<std::size_t>(size))};
}

Table with_values_checked(const std::string& name, Table table) {
  for (std::size_t k = 0; k < table.values.size(); ++k) {
    if (std::isinf(table.values[k]))
      throw InputError(fmt::format(
          "{}: the row with the index {} has a number that is infinite, or too large for float32",
          name, k / table.columns / table.depth));
    table.values[k] = table_value(table.values[k]);
  }
  table.finish();
  return table;
}

/// HDF5's name for one of NumPy's types, such as "<f4", so that HDF5 can convert it.
Handle type_of(char order, char kind, std::size_t bytes) {
  hid_t like = kind == 'i' ? H5T_STD_I64LE : H5T_STD_U64LE;
  if (kind == 'f') like = bytes == 8 ? H5T_IEEE_F64LE : H5T_IEEE_F32LE;
  Handle type(H5Tcopy(like));
  if (kind == 'f' && bytes == 2) {
    H5Tset_fields(type, 15, 10, 5, 0, 10);
    H5Tset_ebias(type, 15);
  }
  H5Tset_size(type, bytes);
  H5Tset_order(type, order == '>' ? H5T_ORDER_BE : H5T_ORDER_LE);
  return type;
}

/// From the order in which the first index changes fastest.
void transpose(Table& table) {
  const std::vector<float> given = table.values;
  const std::size_t rows = given.size() / table.columns / table.depth;
  for (std::size_t k = 0; k < given.size(); ++k)
    table.values[(k % rows * table.columns + k / rows % table.columns) * table.depth +
                 k / rows / table.columns] = given[k];
}

/// The fields of an array of records, which must all have one type, and that type.
std::pair<std::vector<std::string>, std::string> fields_of(const std::string& header) {
  std::vector<std::string> names;
  std::set<std::string> types;
  const std::regex field(R"(\('([^']{1,200})', '([^']{1,20})'\))");
  for (std::sregex_iterator next(header.begin(), header.end(), field);
       next != std::sregex_iterator(); ++next) {
    names.push_back(next->str(1));
    types.insert(next->str(2));
  }
  return {names, types.size() == 1 ? fmt::format("'descr': '{}'", *types.begin()) : header};
}

hid_t open_image(const std::string& name, std::string_view bytes) {
  const hid_t file = H5LTopen_file_image(const_cast<char*>(bytes.data()),
                                         bytes.size(),  // NOLINT(*-const-cast): it is only read
                                         H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
  if (file < 0) throw InputError(name + ": it is not a whole HDF5 file");
  return file;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }
bool is_hdf5(std::string_view bytes) { return bytes.starts_with("\x89HDF"); }

Table read_npy(const std::string& name, std::string_view bytes) {
  const std::size_t start = std::min(bytes.find('{'), bytes.size());
  const std::size_t end = std::min(bytes.find('\n', start), bytes.size() - 1) + 1;
  const std::string header(bytes.substr(start, std::min<std::size_t>(end - start, 60'000)));
  const auto [fields, described] = fields_of(header);
  std::smatch type;
  std::smatch extents;
  if (!std::regex_search(described, type,
                         std::regex("'descr': *'([<>|=])(f(?=[248])|[iub])([1248])'")) ||
      !std::regex_search(header, extents, std::regex(R"('shape': *\(([\d, ]{0,200})\))")))
    throw InputError(name +
                     ": it is not an array of plain numbers. Save it with numpy.save(file, "
                     "array.astype(float))");

  std::vector<double> shape;
  const std::regex number(R"(\d+)");
  for (std::sregex_iterator next(extents[1].first, extents[1].second, number);
       next != std::sregex_iterator(); ++next)
    shape.push_back(std::stod(next->str()));
  if (!fields.empty()) shape.push_back(static_cast<double>(fields.size()));
  const std::size_t item_bytes = std::stoul(type[3]);
  double size = 1;
  for (const double extent : shape) size *= extent;
  if (static_cast<double>(bytes.size() - end) < size * static_cast<double>(item_bytes))
    throw InputError(name + ": it ends before its last number");

  Table table = table_shaped(name, shape);
  table.headings = fields;
  std::string numbers(bytes.substr(end, table.values.size() * item_bytes));
  numbers.resize(table.values.size() * std::max(item_bytes, sizeof(float)));
  const hdf5::Session session;
  H5Tconvert(type_of(*type[1].first, *type[2].first, item_bytes), H5T_NATIVE_FLOAT,
             table.values.size(), numbers.data(), nullptr, H5P_DEFAULT);
  std::memcpy(table.values.data(), numbers.data(), table.values.size() * sizeof(float));
  if (header.find("'fortran_order': True") != std::string::npos) transpose(table);
  return with_values_checked(name, std::move(table));
}

Table as_list(const std::string& name, Table table, const std::set<std::string>& name_columns) {
  for (const std::string& heading : name_columns) {
    const int column = table.column_named(heading);
    if (column < 0 || table.has_depth)
      throw InputError(
          fmt::format(R"({}: an array has no column "{}". Save the table as CSV, with a header)",
                      name, heading));
    std::vector<std::string>& names = table.names[column];
    std::vector<int> places;
    for (std::size_t k = column; k < table.values.size(); k += table.columns) {
      const float value = table.values[k];
      if (std::isnan(value) || value < 0 || value >= 0x1p24F || value != std::floor(value))
        throw InputError(fmt::format(
            R"({}: row {}, column "{}": an array's ids are whole numbers from 0 to 16,777,215. Save others as CSV)",
            name, k / table.columns, heading));
      const auto id = static_cast<std::size_t>(value);
      if (id >= places.size()) places.resize(2 * id + 1, -1);
      if (places[id] < 0) {
        places[id] = static_cast<int>(names.size());
        names.push_back(std::to_string(id));
      }
      table.values[k] = static_cast<float>(places[id]);
    }
  }
  table.finish();
  return table;
}

Hdf5File::Hdf5File(std::string name, std::string_view bytes)
    : name_(std::move(name)), file_(open_image(name_, bytes)) {}

bool Hdf5File::has(const std::string& path) const {
  return H5LTpath_valid(file_, path.c_str(), true) > 0;
}

Handle Hdf5File::open(const std::string& path) const {
  if (const hid_t dataset = H5Dopen2(file_, path.c_str(), H5P_DEFAULT); dataset >= 0)
    return Handle(dataset);
  std::vector<std::string> known;
  const auto note = [](hid_t file, const char* link, const H5L_info_t* /*info*/, void* list) {
    const hid_t dataset = H5Dopen2(file, link, H5P_DEFAULT);
    auto& names = *static_cast<std::vector<std::string>*>(list);
    if (dataset >= 0 && H5Dclose(dataset) >= 0) names.push_back(fmt::format("/{}", link));
    return names.size() < 20 ? 0 : 1;
  };
  H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &known);
  throw InputError(fmt::format(
      "{}: {}. It has: {}", name_,
      path.empty() ? fmt::format(R"(name one of its datasets, as in "{}:/train/x")", name_)
                   : "it has no dataset " + path,
      fmt::join(known, " ")));
}

Table Hdf5File::table(const std::string& path) const {
  const Handle dataset = open(path);
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> shape(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  const std::string name = name_ + ":" + path;
  Table table = table_shaped(name, {shape.begin(), shape.end()});
  if (H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, table.values.data()) < 0)
    throw InputError(name +
                     ": it is not an array of plain numbers, or has a compression other than gzip");
  return with_values_checked(name, std::move(table));
}

std::vector<std::vector<double>> Hdf5File::lists(const std::string& path) const {
  const Handle dataset = open(path);
  const Handle space(H5Dget_space(dataset));
  const Handle type(H5Tvlen_create(H5T_NATIVE_DOUBLE));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  std::vector<hvl_t> rows(count >= 0 && count <= 1 << 24 ? count : 0);
  if (rows.empty() || H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, rows.data()) < 0)
    throw InputError(fmt::format(
        "{}: {} must have a list of numbers for each of 1 to 16,777,216 samples", name_, path));
  std::vector<std::vector<double>> all;
  for (const hvl_t& row : rows) {
    all.emplace_back(static_cast<double*>(row.p), static_cast<double*>(row.p) + row.len);
    H5free_memory(row.p);
  }
  return all;
}

std::size_t Hdf5File::precision_of_lists(const std::string& path) const {
  return H5Tget_size(Handle(H5Tget_super(Handle(H5Dget_type(open(path))))));
}

}  // namespace spikevote::language
