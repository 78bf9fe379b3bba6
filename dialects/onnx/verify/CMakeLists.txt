regraft_library(onnx_verify
  advisor.cpp arguments.cpp onnxruntime.cpp operands.cpp runtime_compare.cpp runtime_judge.cpp terms.cpp
  PUBLIC regraft::verify
  PRIVATE regraft::onnx)
target_compile_options(regraft_onnx_verify PRIVATE -O1)
