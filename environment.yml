# Everything that building and running needs, without root. See docs/install.md.
name: spikevote
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - eigen
  - fmt
  - gnuplot
  - hdf5
  - libboost-devel
  - libhwy
  - tbb-devel
  - tomlplusplus
  - xxhash
  - python>=3.11
  - pip
