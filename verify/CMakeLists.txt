regraft_library(verify
  advisor.cpp check.cpp compare.cpp definition.cpp examiner.cpp formula.cpp generate.cpp instance.cpp mentions.cpp
  mutate.cpp mutate_layouts.cpp mutate_operators.cpp nudge.cpp corpus.cpp proposals.cpp propose_attributes.cpp prover.cpp
  replay.cpp shrink.cpp site.cpp smt.cpp stretch.cpp subgraphs.cpp subject.cpp sweep.cpp trial.cpp values.cpp
  variety.cpp vary_argument.cpp verify.cpp
  PUBLIC regraft::engine)

# Its time goes to the engine and the evaluator, so it is built for a short compilation.
target_compile_options(regraft_verify PRIVATE -O1)
