regraft_test(eval evaluation_test.cpp LIBRARIES regraft::eval)
