regraft_pytest(add_rules_test.py commands_test.py docs_test.py editors_test.py founding_test.py surgery_test.py
               views_test.py)
set_property(TEST tests/tools/add_rules_test.py tests/tools/docs_test.py APPEND PROPERTY ENVIRONMENT
             "CMAKE=${CMAKE_COMMAND}")
