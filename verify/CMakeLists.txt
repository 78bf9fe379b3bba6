regraft_library(verify
  check.cpp compare.cpp examiner.cpp formula.cpp generate.cpp instance.cpp mutate.cpp mutate_layouts.cpp
  mutate_operators.cpp nudge.cpp onnxruntime.cpp pool.cpp proposals.cpp prover.cpp replay.cpp
  runtime_compare.cpp shrink.cpp stretch.cpp structure.cpp subject.cpp sweep.cpp trial.cpp values.cpp verify.cpp
  PUBLIC regraft::engine regraft::onnx)

# Its time goes to the engine and the evaluator, so it is built for a short compilation.
target_compile_options(regraft_verify PRIVATE -O1)
