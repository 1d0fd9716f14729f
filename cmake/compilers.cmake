if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)


if(SPIKEVOTE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # sm_80 code also runs on sm_86 and sm_89. Later cards compile the PTX on first use.
    set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPUs to build for")
    enable_language(CUDA)
  endif()
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(CMAKE_CUDA_STANDARD 20)
    if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It doesn't know nvcc's flag.
      set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
      set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    endif()
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    find_package(CUDAToolkit REQUIRED)
  else()
    message(STATUS "No nvcc 12 or later: building without the CUDA back end")
    set(SPIKEVOTE_CUDA OFF)
  endif()
endif()

# Equal bits need every fused multiply-add to be explicit, and one treatment of subnormals.
set(spikevote_numerics
    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-ftz=true;-Xcompiler=-ffp-contract=off>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--default-stream=per-thread>")

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-psabi>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--threads=0;-Xcompiler=-Wall,-Wextra>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-missing-field-initializers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports these falsely inside std::string, std::variant and the AVX-512 intrinsics.
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-uninitialized>")
endif()
if(SPIKEVOTE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(SPIKEVOTE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
