regraft_test(c api_test.cpp LIBRARIES regraft::c regraft::support)
