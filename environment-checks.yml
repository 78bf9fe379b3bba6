# What only tests, lint and benchmarks need. `./dev` creates it on first use, apart from environment.yml.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - numpy
  - onnx=1.22
  - onnxruntime=1.26=*cpu
  - pytest>=8
  - nanobind
  - scikit-build-core
  - pip
  - libz3
  - nvim>=0.11
  - clang-tools=22
  - clang-22
  - ruff
  - mypy
