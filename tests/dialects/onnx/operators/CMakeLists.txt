regraft_test(eval evaluation_test.cpp LIBRARIES regraft::onnx)

add_executable(run_cases run_cases.cpp)
target_link_libraries(run_cases PRIVATE regraft::onnx regraft::standard)
target_compile_options(run_cases PRIVATE -O0)
set_target_properties(run_cases PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
regraft_configure(run_cases)

foreach(file conformance_test.py differential_test.py models_test.py)
  regraft_pytest(${file})
  set_property(TEST tests/dialects/onnx/operators/${file} APPEND PROPERTY ENVIRONMENT "RUN_CASES=$<TARGET_FILE:run_cases>")
endforeach()
