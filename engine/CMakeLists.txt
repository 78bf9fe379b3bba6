add_custom_command(OUTPUT builtin_table.cpp
  COMMAND rulec --builtin-table -o builtin_table.cpp
  DEPENDS rulec VERBATIM)

regraft_library(engine
  activation.cpp arguments.cpp build.cpp explain.cpp fold.cpp hooks.cpp index.cpp interpreter.cpp match.cpp
  pinning.cpp print.cpp rewrite.cpp rulebook.cpp testing.cpp transaction.cpp twins.cpp value.cpp
  builtins/lists.cpp builtins/numbers.cpp builtins/operators.cpp builtins/patterns.cpp builtins/values.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/builtin_table.cpp
  PUBLIC regraft::grammar)
