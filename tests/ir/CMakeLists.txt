regraft_test(ir dimensions_test.cpp element_type_test.cpp graph_test.cpp scalar_test.cpp LIBRARIES regraft::ir)
