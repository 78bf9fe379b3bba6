set(files backend_test.py graph_test.py lifetimes_test.py manual_test.py models_test.py rules_test.py)
regraft_pytest(${files})
list(TRANSFORM files PREPEND tests/python/)
set_property(TEST ${files} APPEND PROPERTY ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
