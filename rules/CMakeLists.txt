function(regraft_rule_library name function)
  regraft_add_rules(regraft_${name} FILES ${ARGN} FUNCTION regraft::${function} OPTIONS -Werror VERIFY)
  add_library(regraft::${name} ALIAS regraft_${name})
  regraft_configure(regraft_${name})
  regraft_export(regraft_${name} ${name})
endfunction()

# Those for pnnx are a library of their own, so that other runs do not load their dialects.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.rules)
set(pnnx_files ${files})
list(FILTER files EXCLUDE REGEX ^pnnx)
list(FILTER pnnx_files INCLUDE REGEX ^pnnx)

regraft_rule_library(rules standard_rules ${files})
regraft_rule_library(pnnx_rules pnnx_rules ${pnnx_files})

regraft_library(standard standard.cpp
  PUBLIC regraft::engine
  PRIVATE regraft::rules regraft::pnnx_rules regraft::onnx regraft::onnx_verify)
