cmake_minimum_required(VERSION 3.22)
project(spikevote VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Spiking populations that learn from reward")

option(SPIKEVOTE_CUDA "Build the CUDA back end, if nvcc is found" ON)
option(SPIKEVOTE_TESTS "Build the tests and benchmarks" OFF)
option(SPIKEVOTE_WERROR "Treat warnings as errors" OFF)
option(SPIKEVOTE_SANITIZE "Build with ASan and UBSan" OFF)

include(GNUInstallDirs)
include(cmake/compilers.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
add_subdirectory(kernels)
add_subdirectory(src/cli)
if(SPIKEVOTE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
