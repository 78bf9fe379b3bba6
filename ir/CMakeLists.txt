find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

set(fmt fmt::fmt)
if(REGRAFT_BUNDLE)
  get_target_property(fmt_file fmt::fmt LOCATION)
  cmake_path(GET fmt_file FILENAME fmt_file)
  set(fmt $<BUILD_INTERFACE:fmt::fmt> $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${REGRAFT_PRIVATE_LIBRARIES}/${fmt_file}>)
endif()

regraft_library(ir
  attributes.cpp dialect.cpp element_type.cpp error.cpp graph.cpp inference.cpp order.cpp shapes.cpp
  mapped_file.cpp name_table.cpp output_file.cpp shared_library.cpp shared_names.cpp specialise.cpp storage.cpp tensor.cpp
  dimension_facts.cpp dimension_ties.cpp dimensions.cpp polynomial.cpp
  PUBLIC ${fmt}
  PRIVATE regraft::gcc12_runtime ${CMAKE_DL_LIBS})
target_include_directories(regraft_ir SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

if(REGRAFT_ENGINE_ONLY)
  return()
endif()
add_subdirectory(onnx)
add_subdirectory(eval)
add_subdirectory(pnnx)
