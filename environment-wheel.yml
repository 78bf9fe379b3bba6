# What `./dev package` and `./dev wheel` need, with the oldest Python with the stable ABI that nanobind uses.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - nanobind
  - scikit-build-core
  - pip
  - auditwheel
  - patchelf
