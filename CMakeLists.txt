cmake_minimum_required(VERSION 3.22)
project(spikevote VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Spiking networks that learn")

option(SPIKEVOTE_CUDA "Build the CUDA back end, if nvcc is found" ON)
option(SPIKEVOTE_THIS_MACHINE "Build only for the GPUs of this machine, or without CUDA if it has none" OFF)
option(SPIKEVOTE_TESTS "Build the tests and benchmarks" OFF)
option(SPIKEVOTE_WERROR "Treat warnings as errors" OFF)
option(SPIKEVOTE_SANITIZE "Build with ASan and UBSan" OFF)

include(GNUInstallDirs)
include(cmake/compilers.cmake)
include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)

if(SPIKEVOTE_THIS_MACHINE AND CMAKE_BUILD_TYPE STREQUAL Release)
  # A first result comes sooner if only the engines' inner loops are fully optimised.
  set(spikevote_quick_build $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endif()

add_subdirectory(src)
add_subdirectory(kernels)
add_subdirectory(src/cli)
include(cmake/install.cmake)
if(SKBUILD)
  add_subdirectory(python)
endif()
if(SPIKEVOTE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
