find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options iostreams filesystem)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(hwy CONFIG REQUIRED)
find_package(Threads REQUIRED)
# These are used as headers alone.
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Debian has the other three, but conda-forge doesn't. Then CMake downloads Debian 12's sources.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Sets NAME_INCLUDE_DIR to the folder that holds the header.
function(find_or_download name header archive sha256)
  # Not in /usr/include unless the compiler looks there: conda's can't be mixed with its headers.
  find_path(folder ${header} PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
            NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH NO_CACHE)
  if(NOT folder)
    message(NOTICE "${header} is not installed, so ${name} is downloaded. See docs/install.md.")
    FetchContent_Declare(${name} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none
      URL https://deb.debian.org/debian/pool/main/${archive}
          https://archive.debian.org/debian/pool/main/${archive})
    FetchContent_MakeAvailable(${name})
    find_path(folder ${header} PATHS "${${name}_SOURCE_DIR}" PATH_SUFFIXES include
              NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
    set(${name}_downloaded TRUE PARENT_SCOPE)
  endif()
  set(${name}_INCLUDE_DIR "${folder}" PARENT_SCOPE)
endfunction()

find_or_download(random123 Random123/philox.h libr/librandom123/librandom123_1.14.0+dfsg.orig.tar.xz
                 0ed9bf1de7732303f35529ff9b42b0ab84e1fbeaad8ba97768440d8e2b109e87)
find_or_download(gnuplot_iostream gnuplot-iostream.h
                 g/gnuplot-iostream/gnuplot-iostream_0~20140302.gitc8919a0+dfsg.orig.tar.xz
                 09c7c1db251cb03b00e3edb2a4d1e457ed50aed8fcb4424a2a36f75bb73976b3)
find_or_download(libcsv csv.h libc/libcsv/libcsv_3.0.3+dfsg.orig.tar.gz
                 06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef)

# libcsv is under the LGPL, so it is always a shared library.
if(libcsv_downloaded)
  add_library(csv SHARED "${libcsv_INCLUDE_DIR}/libcsv.c")
  set_target_properties(csv PROPERTIES SOVERSION 3 LIBRARY_OUTPUT_DIRECTORY "${libcsv_INCLUDE_DIR}/lib")
  set(libcsv_LIBRARY csv)
else()
  find_library(libcsv_LIBRARY libcsv.so NO_CACHE REQUIRED)
endif()
