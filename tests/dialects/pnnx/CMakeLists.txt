regraft_test(pnnx model_test.cpp LIBRARIES regraft::pnnx regraft::standard)
regraft_pytest(files_test.py rewrites_test.py)

# It needs PyTorch and pnnx, which `./dev test --all` installs.
add_test(NAME tests/dialects/pnnx/torch_test.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND sh -c
         [[test -n "$REGRAFT_PYPI_PYTHON" || exit 77; "$REGRAFT_PYPI_PYTHON" -m pytest -q tests/dialects/pnnx/torch_test.py]])
set_tests_properties(tests/dialects/pnnx/torch_test.py PROPERTIES LABELS "python;slow" SKIP_RETURN_CODE 77
                     ENVIRONMENT "REGRAFT=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/regraft;OMP_NUM_THREADS=1")
