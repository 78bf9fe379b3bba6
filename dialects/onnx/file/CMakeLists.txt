find_package(ONNX 1.17 REQUIRED)

add_library(regraft_onnx_library SHARED library/exports.cpp)
add_library(regraft::onnx_library ALIAS regraft_onnx_library)
target_include_directories(regraft_onnx_library PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(regraft_onnx_library PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf regraft::gcc12_runtime)
set_target_properties(regraft_onnx_library PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${REGRAFT_PRIVATE_LIBRARIES})
regraft_configure(regraft_onnx_library)
regraft_export(regraft_onnx_library onnx_library)

regraft_library(onnx
  library/call.cpp
  external_data.cpp functions.cpp graph_reader.cpp graph_writer.cpp layout.cpp node.cpp node_reader.cpp
  read.cpp scope.cpp sharding.cpp tensors.cpp text.cpp types.cpp upgrade.cpp upgrade_steps.cpp validation.cpp wire.cpp
  write.cpp definition.cpp downgrade.cpp surgery.cpp work.cpp
  PUBLIC regraft::ir)
regraft_loads(regraft_onnx regraft_onnx_library library/call.cpp REGRAFT_ONNX_LIBRARY)
