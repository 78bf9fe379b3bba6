add_custom_command(OUTPUT builtin_table.cpp
  COMMAND rulec --builtin-table -o builtin_table.cpp
  DEPENDS rulec VERBATIM)

regraft_library(engine
  activation.cpp arguments.cpp broadcasts.cpp build.cpp explain.cpp facts.cpp fold.cpp
  dialect_loader.cpp plugin.cpp hooks.cpp index.cpp interpreter.cpp
  match.cpp narrow_floats.cpp pinning.cpp print.cpp query.cpp restraints.cpp rewrite.cpp rulebook.cpp
  build_cache.cpp calls.cpp labelling.cpp min_cut.cpp partition.cpp placement.cpp reshaping.cpp builtins/names.cpp builtins/regions.cpp
  spent_tensors.cpp testing.cpp transaction.cpp duplicates.cpp value.cpp builtins/lists.cpp builtins/numbers.cpp
  builtins/operators.cpp builtins/patterns.cpp builtins/values.cpp builtins/weights.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/builtin_table.cpp
  PUBLIC regraft::grammar)
# A plug-in shares C++ types with the program that loads it, so both must be of one version.
target_compile_definitions(regraft_engine INTERFACE REGRAFT_ENGINE_VERSION="${PROJECT_VERSION}")
set_property(SOURCE plugin.cpp PROPERTY COMPILE_DEFINITIONS REGRAFT_ENGINE_VERSION="${PROJECT_VERSION}")

# The sweep spends its time in these, on small functions that -O2 does not inline.
set_property(SOURCE duplicates.cpp index.cpp restraints.cpp rewrite.cpp transaction.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
