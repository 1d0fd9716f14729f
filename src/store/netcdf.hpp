#pragma once

#include <filesystem>
#include <memory>

#include "store/dataset.hpp"

namespace spikevote {

/// Writes a netCDF-4 file, which appears only when end() succeeds.
std::unique_ptr<DatasetSink> make_netcdf_sink(const std::filesystem::path& path);

}  // namespace spikevote
