# model/components.hpp includes every rule and task, so that a new one needs no line here.
file(GLOB components CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     model/rules/*.hpp model/tasks/*.hpp)
list(TRANSFORM components REPLACE "(.+)" "#include \"\\1\"")
list(JOIN components "\n" components)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/model/components.hpp"
     CONTENT "#pragma once\n\n${components}\n")

file(GLOB sources CONFIGURE_DEPENDS model/*.cpp cpu/*.cpp study/*.cpp store/*.cpp run/*.cpp plot/*.cpp)
add_library(spikevote STATIC ${sources})
add_library(spikevote::spikevote ALIAS spikevote)
target_include_directories(spikevote PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/spikevote>")
target_include_directories(spikevote SYSTEM PUBLIC ${spikevote_header_folders})
target_compile_features(spikevote PUBLIC cxx_std_20)
target_compile_options(spikevote PUBLIC ${spikevote_numerics})
target_compile_definitions(spikevote PRIVATE
  SPIKEVOTE_VERSION="${PROJECT_VERSION}"
  # The engine's vectors have a size that is known when compiling.
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(spikevote PRIVATE
  Boost::iostreams Boost::filesystem Eigen3::Eigen fmt::fmt hdf5::hdf5 hdf5::hdf5_hl hwy::hwy
  TBB::tbb Threads::Threads ${csv_library})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Interleaves the long dependent chains of neighbouring vectors, which GCC otherwise doesn't.
  set_source_files_properties(cpu/network.cpp PROPERTIES COMPILE_OPTIONS -fschedule-insns)
endif()
