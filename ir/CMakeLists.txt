find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

regraft_library(ir
  attributes.cpp dialect.cpp element_type.cpp error.cpp graph.cpp inference.cpp order.cpp shapes.cpp
  mapped_file.cpp output_file.cpp shared_library.cpp specialise.cpp storage.cpp tensor.cpp
  dimension_facts.cpp dimensions.cpp polynomial.cpp
  PUBLIC fmt::fmt
  PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(regraft_ir SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

add_subdirectory(onnx)
add_subdirectory(eval)
