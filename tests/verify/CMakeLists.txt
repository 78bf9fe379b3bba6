regraft_pytest(check_test.py dialects_test.py runtime_test.py verify_test.py)

add_executable(mutants mutants.cpp)
target_link_libraries(mutants PRIVATE regraft::standard regraft::verify)
target_compile_options(mutants PRIVATE -O0)
set_target_properties(mutants PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
regraft_configure(mutants)

set(tiny ${PROJECT_SOURCE_DIR}/examples/tiny)
add_library(tiny_plugin MODULE ${tiny}/plugin.cpp)
target_link_libraries(tiny_plugin PRIVATE regraft::engine)
target_compile_options(tiny_plugin PRIVATE -O0)
regraft_configure(tiny_plugin)
add_test(NAME "verify: the tiny example"
         COMMAND regraft verify ${tiny}/tiny.rules --plugin $<TARGET_FILE:tiny_plugin> --effort 0.2)
