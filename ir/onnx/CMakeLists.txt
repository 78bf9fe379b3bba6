find_package(ONNX 1.17 REQUIRED)

add_library(regraft_onnx_library SHARED library/exports.cpp)
add_library(regraft::onnx_library ALIAS regraft_onnx_library)
target_include_directories(regraft_onnx_library PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(regraft_onnx_library PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
set_target_properties(regraft_onnx_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
regraft_configure(regraft_onnx_library)
regraft_export(regraft_onnx_library onnx_library)

regraft_library(onnx
  library/call.cpp
  external_data.cpp functions.cpp graph_reader.cpp graph_writer.cpp layout.cpp name_table.cpp node.cpp node_reader.cpp
  read.cpp scope.cpp tensors.cpp text.cpp types.cpp upgrade.cpp upgrade_steps.cpp validation.cpp wire.cpp write.cpp
  PUBLIC regraft::ir)

# That library is loaded by name, so its folder goes on the run path of what links this one. Ours have a relative path.
add_dependencies(regraft_onnx regraft_onnx_library)
target_link_options(regraft_onnx INTERFACE
  "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:REGRAFT_INSTALLED>>>:LINKER:-rpath,$<TARGET_FILE_DIR:regraft::onnx_library>>")
set_property(SOURCE library/call.cpp PROPERTY COMPILE_DEFINITIONS
             REGRAFT_ONNX_LIBRARY="$<TARGET_FILE_NAME:regraft_onnx_library>")

add_subdirectory(infer)
