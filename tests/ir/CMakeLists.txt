regraft_test(ir dimensions_test.cpp element_type_test.cpp graph_test.cpp scalar_test.cpp LIBRARIES regraft::ir)
regraft_test(files files_test.cpp LIBRARIES regraft::ir)

add_subdirectory(onnx)
add_subdirectory(eval)
add_subdirectory(pnnx)
