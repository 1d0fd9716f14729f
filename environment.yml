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
  - tomlplusplus
  - xxhash
  - python>=3.11
  - pip
  # The Python package's own needs. pip would build h5py from source for a Python that is too new.
  - h5netcdf
  - h5py
  - numpy
  - pandas
  - tomli-w
  - tqdm
  - xarray
