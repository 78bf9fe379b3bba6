regraft_pytest(microsoft_test.py)
regraft_pytest(current_releases_test.py models_test.py random_exact_test.py random_models_test.py runtime_test.py
               sizes_test.py traps_test.py)
set_property(TEST tests/rules/current_releases_test.py APPEND PROPERTY ENVIRONMENT "RUN_CASES=$<TARGET_FILE:run_cases>")
