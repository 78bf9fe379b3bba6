set(out ${CMAKE_CURRENT_BINARY_DIR})
include(generate.cmake)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.rules)
file(READ prelude.rules PRELUDE)
configure_file(prelude.cpp.in prelude.cpp @ONLY)

regraft_library(grammar
  ${out}/lexer.cpp ${out}/parser.cpp ${out}/prelude.cpp
  compilation.cpp diagnostics.cpp dialect_image.cpp emit.cpp emit_code.cpp modules.cpp parse.cpp plan.cpp reach.cpp
  schedule.cpp source.cpp syntax.cpp types.cpp format.cpp phrases.cpp tokens.cpp check/describe.cpp
  check/builds.cpp check/calls.cpp check/context.cpp check/declarations.cpp check/dialects.cpp check/expressions.cpp
  check/operators.cpp check/overlap.cpp check/patterns.cpp check/placements.cpp check/queries.cpp
  check/regions.cpp check/repetition.cpp check/roots.cpp check/rules.cpp
  check/schemas.cpp check/steps.cpp check/tests.cpp
  PUBLIC regraft::ir)
target_include_directories(regraft_grammar SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
set_source_files_properties(${out}/parser.cpp PROPERTIES COMPILE_OPTIONS -Wno-shadow)
