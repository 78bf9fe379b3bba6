regraft_test(onnx read_test.cpp write_test.cpp LIBRARIES regraft::onnx)
regraft_pytest(downgrade_test.py external_data_test.py node_tests_test.py round_trip_test.py upgrade_test.py)
