# What regraft needs to build and run. `./dev` creates it on first use.
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=14
  - cmake>=3.25
  - ninja
  - re2c>=3
  - bison>=3.8
  - fmt>=11
  - cli11>=2.4
  - nlohmann_json>=3.11
  - eigen>=3.4
  - xxhash>=0.8
  - libonnx=1.22
  - libprotobuf
  - libzip>=1.10
  - hip-runtime-amd=6.3
  - catch2=3
