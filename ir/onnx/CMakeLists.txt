find_package(ONNX 1.17 REQUIRED)

regraft_library(onnx
  documentation.cpp
  external_data.cpp functions.cpp graph_reader.cpp graph_writer.cpp layout.cpp name_table.cpp node.cpp node_reader.cpp
  read.cpp scope.cpp tensors.cpp text.cpp types.cpp upgrade.cpp upgrade_steps.cpp validation.cpp wire.cpp write.cpp
  PUBLIC regraft::ir
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)

add_subdirectory(infer)
