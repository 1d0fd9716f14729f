# builtin/components.hpp includes every rule and task, so that a new one needs no line here.
file(GLOB components CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     builtin/rules/*.hpp builtin/tasks/*.hpp)
list(TRANSFORM components REPLACE "(.+)" "#include \"\\1\"")
list(JOIN components "\n" components)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/builtin/components.hpp"
     CONTENT "#pragma once\n\n${components}\n")

# Writes a header that has each file's text, under the file's name.
function(embed header namespace)
  set(embedded "#pragma once\n\nnamespace spikevote::${namespace}::embedded {\n")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}")
    file(READ "${PROJECT_SOURCE_DIR}/${file}" text)
    cmake_path(GET file STEM name)
    string(APPEND embedded "inline constexpr const char* ${name} = R\"source(${text})source\";\n")
  endforeach()
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/${header}" CONTENT "@embedded@}\n" @ONLY)
endfunction()

# What generated code calls is ordinary source, which the library holds as text.
set(numerics scalar elementary philox poisson exact propagator wiring indices formula)
set(runtime launch cpu_vectors cpu_lanes cpu_events gpu_basics gpu_lanes gpu_events gpu_mail gpu_chances one_lane
            members seat simd_seat sparse connect tiles watch)
set(parts cells rules tasks statistics)
list(TRANSFORM numerics REPLACE "(.+)" "src/numerics/\\1.hpp")
list(TRANSFORM runtime REPLACE "(.+)" "kernels/model/\\1.hpp")
list(TRANSFORM parts REPLACE "(.+)" "src/language/library/\\1.model")
embed(embedded_runtime.hpp compile ${numerics} ${runtime})
embed(embedded_library.hpp language ${parts})

add_library(spikevote STATIC families.cpp)
add_library(spikevote::spikevote ALIAS spikevote)
target_include_directories(spikevote PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>" "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/spikevote>")
target_compile_features(spikevote PUBLIC cxx_std_20)
include(../cmake/layers.cmake)
use_dependencies(spikevote)

# From the bottom up. A layer can include only itself and what it USES, and whatever those use.
add_layer(support)
add_layer(family USES support)
add_layer(language USES family numerics PARTS syntax parts data check ir lower interpret)
add_layer(compile USES language kernels PARTS passes passes/deferral schedule emit jit engines)
add_layer(builtin USES family numerics kernels PARTS cpu)
add_layer(study USES language)
add_layer(store USES study)
add_layer(run USES store kernels)
add_layer(search USES store)
add_layer(results USES run search)
add_layer(plot USES results)
add_layer(builtin/figures USES plot builtin)

# Highway compiles the SIMD code once for each target, and Boost.Process is slow to compile.
set_source_files_properties(builtin/cpu/network.cpp support/process.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(compile/jit/nvrtc.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS
  "SPIKEVOTE_CUDA_MAJOR=\"${CUDAToolkit_VERSION_MAJOR}\";SPIKEVOTE_CUDA_LIBRARIES=\"${CUDAToolkit_LIBRARY_DIR}\"")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Interleaves the long dependent chains of neighbouring vectors, which GCC otherwise doesn't.
  set_source_files_properties(builtin/cpu/network.cpp PROPERTIES COMPILE_OPTIONS -fschedule-insns)
endif()
if(spikevote_quick_build)
  set_property(SOURCE builtin/cpu/network.cpp APPEND PROPERTY COMPILE_OPTIONS -O3)
endif()
