regraft_test(grammar compile_test.cpp format_test.cpp LIBRARIES regraft::grammar)
regraft_pytest(generated_test.py golden_test.py)
