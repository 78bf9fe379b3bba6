regraft_pytest(add_rules_test.py commands_test.py docs_test.py editors_test.py founding_test.py views_test.py
               dialects_test.py protocol_test.py)

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE regraft::engine)
target_compile_options(plugin PRIVATE -O0)
set_target_properties(plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
regraft_configure(plugin)
regraft_pytest(plugin_test.py)

set_property(TEST tests/tools/add_rules_test.py tests/tools/docs_test.py APPEND PROPERTY ENVIRONMENT
             "CMAKE=${CMAKE_COMMAND}")
