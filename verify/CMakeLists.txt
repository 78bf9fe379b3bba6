regraft_library(verify
  check.cpp compare.cpp values.cpp
  PUBLIC regraft::engine regraft::eval)
