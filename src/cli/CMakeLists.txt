add_executable(spikevote_cli commands.cpp console.cpp main.cpp options.cpp)
set_target_properties(spikevote_cli PROPERTIES
  UNITY_BUILD ON INSTALL_RPATH_USE_LINK_PATH ON
  OUTPUT_NAME spikevote RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The command takes static archives where the system has them, so that it can be copied to a machine
# with only fmt, Highway and libcsv. They come first, and the linker drops the unused
# shared ones.
function(find_archives result)
  list(GET HDF5_C_LIBRARIES 0 hdf5_library)
  cmake_path(GET hdf5_library PARENT_PATH hdf5_folder)
  set(found "")
  foreach(name ${ARGN})
    find_library(${name}_archive lib${name}.a HINTS "${hdf5_folder}")
    if(${name}_archive)
      list(APPEND found "${${name}_archive}")
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()
find_archives(archives boost_program_options boost_iostreams boost_filesystem)
find_archives(hdf5_archives hdf5_hl hdf5 sz aec z)

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
set(CMAKE_REQUIRED_LIBRARIES ${hdf5_archives} ${CMAKE_DL_LIBS} m)
check_c_source_compiles(
  "#include <hdf5.h>\nint main(void) { return H5Fcreate(\"\", 0, 0, 0) < 0; }" static_hdf5_links)
if(static_hdf5_links)
  list(APPEND archives ${hdf5_archives})
endif()

target_compile_options(spikevote_cli PRIVATE ${spikevote_quick_build})
target_link_options(spikevote_cli PRIVATE LINKER:--as-needed)
target_link_libraries(spikevote_cli PRIVATE spikevote ${archives} Boost::program_options fmt::fmt)
