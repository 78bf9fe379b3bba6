regraft_pytest(check_test.py dialects_test.py runtime_test.py verify_test.py)

add_executable(mutants mutants.cpp)
target_link_libraries(mutants PRIVATE regraft::standard regraft::verify)
target_compile_options(mutants PRIVATE -O0)
set_target_properties(mutants PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
regraft_configure(mutants)
