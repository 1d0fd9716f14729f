# The library is built in layers, each a target of its own. A layer's include path has links to only
# the folders that it may use, so an include that points upward fails to compile.

function(use_dependencies target)
  target_include_directories(${target} SYSTEM PRIVATE "${TOML_INCLUDE_DIR}" "${XXHASH_INCLUDE_DIR}"
    "${random123_INCLUDE_DIR}" "${gnuplot_iostream_INCLUDE_DIR}" "${libcsv_INCLUDE_DIR}")
  target_compile_options(${target} PRIVATE ${spikevote_numerics} ${spikevote_quick_build})
  target_compile_definitions(${target} PRIVATE
    SPIKEVOTE_VERSION="${PROJECT_VERSION}"
    EIGEN_MPL2_ONLY  # None of its LGPL parts.
    # The engine's vectors have a size that is known when compiling.
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  target_link_libraries(${target} PRIVATE
    Boost::iostreams Boost::filesystem $<BUILD_INTERFACE:Eigen3::Eigen> fmt::fmt hdf5::hdf5 hdf5::hdf5_hl hwy::hwy
    "${libcsv_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

# add_layer(FOLDER [USES layers or folders of headers] [PARTS its subfolders])
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;PARTS")
  string(MAKE_C_IDENTIFIER spikevote_${folder} target)
  add_library(${target} OBJECT)
  use_dependencies(${target})
  target_sources(spikevote PRIVATE $<TARGET_OBJECTS:${target}>)

  # Each folder is one translation unit, since its headers cost more to compile than its code.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(part "" ${layer_PARTS})
    cmake_path(APPEND folder "${part}" OUTPUT_VARIABLE path)
    file(GLOB sources CONFIGURE_DEPENDS ${path}/*.cpp)
    string(MAKE_C_IDENTIFIER ${path} unit)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
  endforeach()

  string(REGEX REPLACE "/.*" "" visible ${folder})
  foreach(used ${layer_USES})
    list(APPEND visible ${used} ${visible_in_${used}})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set(visible_in_${folder} ${visible} PARENT_SCOPE)

  set(links "${PROJECT_BINARY_DIR}/layers/${target}/src")
  file(REMOVE_RECURSE "${links}")
  file(MAKE_DIRECTORY "${links}")
  foreach(name ${visible})
    set(source "${PROJECT_SOURCE_DIR}/src/${name}")
    if(name STREQUAL kernels)
      set(source "${PROJECT_SOURCE_DIR}/kernels")
    endif()
    file(CREATE_LINK "${source}" "${links}/${name}" SYMBOLIC)
  endforeach()
  target_include_directories(${target} PRIVATE "${links}" "${PROJECT_BINARY_DIR}/generated")
endfunction()
