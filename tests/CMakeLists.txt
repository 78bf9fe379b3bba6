find_package(Catch2 3 REQUIRED)
include(Catch)

# regraft_test(NAME SOURCES… LIBRARIES LIBRARIES…) makes the program test_NAME and registers its cases.
function(regraft_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} Catch2::Catch2WithMain)
  target_compile_definitions(test_${name} PRIVATE REGRAFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(test_${name} PRIVATE -O0)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  regraft_configure(test_${name})
  catch_discover_tests(test_${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST)
endfunction()

set(REGRAFT_PYTHON python3 CACHE STRING "A Python with pytest, NumPy, ONNX and ONNX Runtime, for the tests")

# regraft_pytest(FILES…) registers each file as a test. $REGRAFT is the program; see tests/harness.py.
function(regraft_pytest)
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    add_test(NAME ${name} COMMAND ${REGRAFT_PYTHON} -m pytest -q ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES LABELS python ENVIRONMENT
      "REGRAFT=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/regraft;OMP_NUM_THREADS=1;OPENBLAS_NUM_THREADS=1")
  endforeach()
endfunction()

regraft_pytest(layers_test.py)
add_subdirectory(bench)
add_subdirectory(ir)
add_subdirectory(verify)
add_subdirectory(backends/rocm)
add_subdirectory(grammar)
add_subdirectory(engine)
add_subdirectory(tools)
add_subdirectory(rules)
add_subdirectory(packaging)
add_subdirectory(fuzz)
