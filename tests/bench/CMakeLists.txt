regraft_pytest(workloads_test.py)
