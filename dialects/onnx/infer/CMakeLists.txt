regraft_library(onnx_infer
  algebra.cpp call.cpp containers.cpp contents.cpp control.cpp generators.cpp indexing.cpp inference.cpp layers.cpp
  resizing.cpp sampling.cpp views.cpp windows.cpp
  PUBLIC regraft::ir)
