find_package(nlohmann_json 3.11 REQUIRED)

regraft_pytest(bad_input_test.py limits_test.py wide_models_test.py write_faults_test.py)

add_executable(grammar_cases grammar_cases.cpp rule_grammar.cpp rules.cpp)
target_link_libraries(grammar_cases PRIVATE regraft::standard)
target_compile_options(grammar_cases PRIVATE -O0)
set_target_properties(grammar_cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
regraft_configure(grammar_cases)
add_test(NAME "fuzz: rule files from the grammar" COMMAND grammar_cases 0 400)

# Without Clang's sanitizers the targets are only compiled, which keeps them in step with the libraries.
set(can_fuzz OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_FLAGS_RELEASE MATCHES -fsanitize=address)
  set(can_fuzz ON)
endif()
set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
add_custom_target(fuzzers)

# regraft_fuzzer(NAME SOURCES… LIBRARIES LIBRARIES…) makes the program fuzz_NAME from NAME.cpp.
function(regraft_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  if(can_fuzz)
    add_executable(fuzz_${name} ${name}.cpp ${arg_UNPARSED_ARGUMENTS})
    target_compile_options(fuzz_${name} PRIVATE ${coverage})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp ${arg_UNPARSED_ARGUMENTS})
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
  regraft_configure(fuzz_${name})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

regraft_fuzzer(rules rule_grammar.cpp rule_mutator.cpp LIBRARIES regraft::standard)
regraft_fuzzer(onnx protobuf_mutator.cpp LIBRARIES regraft::standard regraft::onnx)
regraft_fuzzer(pnnx LIBRARIES regraft::standard regraft::pnnx)
regraft_fuzzer(tensors ${PROJECT_SOURCE_DIR}/tools/regraft/npy.cpp LIBRARIES regraft::onnx)
regraft_fuzzer(program LIBRARIES regraft::rocm_runtime nlohmann_json::nlohmann_json)

# Only the code that reads input steers the search. Counting elsewhere would just slow the tests.
if(can_fuzz)
  foreach(library IN ITEMS ir onnx pnnx grammar engine rocm_runtime)
    target_compile_options(regraft_${library} PRIVATE ${coverage})
  endforeach()
endif()
