regraft_pytest(models_test.py random_models_test.py)
