find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

regraft_library(ir
  attributes.cpp dialect.cpp element_type.cpp error.cpp graph.cpp inference.cpp order.cpp shapes.cpp
  storage.cpp tensor.cpp
  PUBLIC fmt::fmt)
target_include_directories(regraft_ir SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
