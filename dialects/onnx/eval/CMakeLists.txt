find_package(Eigen3 REQUIRED NO_MODULE)

regraft_library(eval
  attention.cpp control.cpp conversions.cpp definitions.cpp elements.cpp elementwise.cpp evaluation.cpp generators.cpp
  indexing.cpp interpreter.cpp matrix.cpp movement.cpp normalizations.cpp products.cpp recurrent.cpp reductions.cpp
  rows.cpp step.cpp views.cpp windows.cpp
  PUBLIC regraft::ir
  PRIVATE regraft::onnx regraft::onnx_infer
  HEADERS Eigen3::Eigen)
