regraft_test(pnnx model_test.cpp LIBRARIES regraft::pnnx regraft::standard)
regraft_pytest(files_test.py rewrites_test.py)
