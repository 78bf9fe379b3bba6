find_package(ONNX 1.17 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_library(regraft_onnx_library SHARED file/library/exports.cpp)
add_library(regraft::onnx_library ALIAS regraft_onnx_library)
target_include_directories(regraft_onnx_library PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(regraft_onnx_library PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf ${gcc12_runtime})
set_target_properties(regraft_onnx_library PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${REGRAFT_PRIVATE_LIBRARIES})
regraft_configure(regraft_onnx_library)
regraft_export(regraft_onnx_library onnx_library)

regraft_library(onnx
  file/library/call.cpp file/external_data.cpp file/functions.cpp file/graph_reader.cpp file/graph_writer.cpp
  file/export_plan.cpp file/node.cpp file/node_reader.cpp file/read.cpp file/scope.cpp file/sharding.cpp file/tensors.cpp
  file/text.cpp file/types.cpp file/validation.cpp file/wire.cpp file/write.cpp file/surgery.cpp
  operators/attach.cpp operators/attention.cpp operators/call.cpp operators/containers.cpp operators/contents.cpp
  operators/control.cpp operators/conversions.cpp operators/convolutions.cpp operators/coverage.cpp
  operators/definitions.cpp operators/elementwise.cpp operators/generators.cpp operators/indexing.cpp
  operators/matrix.cpp operators/normalizations.cpp operators/operator.cpp operators/pools.cpp operators/products.cpp
  operators/recurrent.cpp operators/reductions.cpp operators/reshapes.cpp operators/resizing.cpp operators/rows.cpp
  operators/sampling.cpp operators/slices.cpp operators/softmax.cpp operators/step.cpp operators/upgrade.cpp
  operators/upgrade_steps.cpp operators/views.cpp operators/windows.cpp operators/downgrade.cpp operators/work.cpp
  PUBLIC regraft::ir
  HEADERS Eigen3::Eigen)
regraft_loads(regraft_onnx regraft_onnx_library file/library/call.cpp REGRAFT_ONNX_LIBRARY)

add_subdirectory(verify)
