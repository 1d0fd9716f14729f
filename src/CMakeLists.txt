# builtin/components.hpp includes every rule and task, so that a new one needs no line here.
file(GLOB components CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     builtin/rules/*.hpp builtin/tasks/*.hpp)
list(TRANSFORM components REPLACE "(.+)" "#include \"\\1\"")
list(JOIN components "\n" components)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/builtin/components.hpp"
     CONTENT "#pragma once\n\n${components}\n")

# What generated code calls is ordinary source, which the library holds as text.
set(embedded "#pragma once\n\nnamespace spikevote::compile::embedded {\n")
foreach(file src/numerics/scalar src/numerics/elementary src/numerics/philox src/numerics/poisson
             src/numerics/exact src/numerics/propagator kernels/model/launch
             kernels/model/cpu_lanes kernels/model/gpu_lanes kernels/model/members kernels/model/sparse
             kernels/model/tiles)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}.hpp")
  file(READ "${PROJECT_SOURCE_DIR}/${file}.hpp" text)
  cmake_path(GET file FILENAME name)
  string(APPEND embedded "inline constexpr const char* ${name} = R\"source(${text})source\";\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/embedded_runtime.hpp" CONTENT "@embedded@}\n" @ONLY)

# Each folder is one translation unit, since its headers cost more to compile than its code. The
# SIMD code stands apart, because Highway compiles it once for each target.
add_library(spikevote STATIC)
foreach(folder core language language/syntax language/check language/ir language/lower
               language/interpret compile builtin builtin/cpu study store run results plot)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(spikevote PRIVATE ${sources})
  string(MAKE_C_IDENTIFIER ${folder} unit)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
endforeach()
set_source_files_properties(builtin/cpu/network.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(spikevote PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
add_library(spikevote::spikevote ALIAS spikevote)
target_include_directories(spikevote PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>"
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/spikevote>")
target_include_directories(spikevote SYSTEM PRIVATE "${TOML_INCLUDE_DIR}" "${XXHASH_INCLUDE_DIR}"
  "${random123_INCLUDE_DIR}" "${gnuplot_iostream_INCLUDE_DIR}" "${libcsv_INCLUDE_DIR}")
target_compile_features(spikevote PUBLIC cxx_std_20)
target_compile_options(spikevote PRIVATE ${spikevote_numerics})
target_compile_definitions(spikevote PRIVATE
  SPIKEVOTE_VERSION="${PROJECT_VERSION}"
  EIGEN_MPL2_ONLY  # None of its LGPL parts.
  # The engine's vectors have a size that is known when compiling.
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_link_libraries(spikevote PRIVATE
  Boost::iostreams Boost::filesystem $<BUILD_INTERFACE:Eigen3::Eigen> fmt::fmt hdf5::hdf5 hdf5::hdf5_hl hwy::hwy
  "${libcsv_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(compile/nvrtc.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
  "SPIKEVOTE_CUDA_MAJOR=\"${CUDAToolkit_VERSION_MAJOR}\";SPIKEVOTE_CUDA_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Interleaves the long dependent chains of neighbouring vectors, which GCC otherwise doesn't.
  set_source_files_properties(builtin/cpu/network.cpp PROPERTIES COMPILE_OPTIONS -fschedule-insns)
endif()
