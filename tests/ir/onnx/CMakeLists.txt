regraft_test(onnx read_test.cpp write_test.cpp LIBRARIES regraft::onnx)
