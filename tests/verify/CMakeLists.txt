regraft_pytest(check_test.py)
