set(slow archive_test.py fetch_test.py mlir_test.py wheel_test.py)
regraft_pytest(install_test.py ${slow})
list(TRANSFORM slow PREPEND tests/packaging/)
set_property(TEST ${slow} APPEND PROPERTY LABELS slow)
set_property(TEST ${slow} PROPERTY TIMEOUT 3600)
set_property(TEST tests/packaging/install_test.py ${slow} APPEND PROPERTY ENVIRONMENT
             "CMAKE=${CMAKE_COMMAND};DEPENDENCIES=${CMAKE_PREFIX_PATH}")
