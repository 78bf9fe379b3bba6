regraft_test(files files_test.cpp LIBRARIES regraft::support)
