add_executable(random_rules random_rules.cpp)
target_link_libraries(random_rules PRIVATE fmt::fmt)
set_target_properties(random_rules PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_custom_command(OUTPUT random.rules COMMAND random_rules random.rules DEPENDS random_rules VERBATIM)

regraft_add_rules(toy FILES toy.rules OPTIONS -Werror)
regraft_add_rules(guarantees FILES guarantees.rules OPTIONS -Werror)
regraft_add_rules(queries FILES queries.rules OPTIONS -Werror -Wno-shadowed-rule)
regraft_add_rules(whole_graph FILES whole_graph.rules OPTIONS -Werror -Wno-shadowed-rule -Wno-endless-rule)
regraft_add_rules(random_sets FILES ${CMAKE_CURRENT_BINARY_DIR}/random.rules NO_TESTS
                  OPTIONS -Wno-unused-binding -Wno-shadowed-rule -Wno-endless-rule)
foreach(target toy guarantees queries whole_graph random_sets)
  target_compile_options(${target} PRIVATE -O0 -Wall -Wextra -Werror)
endforeach()

regraft_test(engine differential_test.cpp host_test.cpp queries_test.cpp rewrite_test.cpp whole_graph_test.cpp
  LIBRARIES regraft::standard toy guarantees queries whole_graph random_sets)
regraft_test(threads threads_test.cpp LIBRARIES regraft::standard regraft::onnx toy)
