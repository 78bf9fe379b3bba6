set(slow archive_test.py fetch_test.py languages_test.py mlir_test.py pip_test.py wheel_test.py)
regraft_pytest(install_test.py ${slow})
list(TRANSFORM slow PREPEND tests/packaging/)
set_property(TEST ${slow} APPEND PROPERTY LABELS slow)
set_property(TEST ${slow} PROPERTY TIMEOUT 3600)
set_property(TEST tests/packaging/install_test.py ${slow} APPEND PROPERTY ENVIRONMENT
             "CMAKE=${CMAKE_COMMAND};DEPENDENCIES=${CMAKE_PREFIX_PATH}")
# A host cannot link instrumented libraries, and their programs name the sources.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES -fsanitize)
  set_property(TEST tests/packaging/install_test.py PROPERTY DISABLED ON)
endif()

# The tests build these as projects of their own. Here they get the warnings, and the compile commands for clang-tidy.
foreach(stem ${PROJECT_SOURCE_DIR}/examples/tiny/tiny host/host)
  cmake_path(GET stem FILENAME name)
  add_library(${name} OBJECT ${stem}.cpp)
  target_link_libraries(${name} PRIVATE regraft::standard regraft::rules)
  target_compile_options(${name} PRIVATE -O0)
  regraft_configure(${name})
  regraft_add_rules(${name} FILES ${stem}.rules NO_TESTS)
endforeach()
