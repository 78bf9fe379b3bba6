# The project has no other C, so the C++ compiler's driver compiles it.
add_custom_command(OUTPUT session_in_c.o DEPENDS session_in_c.c ${PROJECT_SOURCE_DIR}/include/regraft/regraft.h
  COMMAND ${CMAKE_CXX_COMPILER} -x c -std=c99 -Wall -Werror -fPIC -I${PROJECT_SOURCE_DIR}/include
          -c ${CMAKE_CURRENT_SOURCE_DIR}/session_in_c.c -o session_in_c.o)
regraft_test(rocm compiler_test.cpp definitions_test.cpp emulator_test.cpp indices_test.cpp methods_test.cpp
  session_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/session_in_c.o
  LIBRARIES regraft::c regraft::rocm regraft::onnx regraft::standard)

# The system's folder goes last, so that it supplies HIP's headers and nothing that the compiler has itself.
find_path(HIP_INCLUDE_DIR hip/hip_runtime_api.h PATHS ENV ROCM_PATH /opt/rocm /usr PATH_SUFFIXES include)
if(HIP_INCLUDE_DIR)
  regraft_test(hip_headers driver_test.cpp LIBRARIES regraft::rocm_runtime)
  target_compile_options(test_hip_headers PRIVATE -idirafter${HIP_INCLUDE_DIR})
else()
  message(WARNING "HIP's headers (Debian: libamdhip64-dev) are not installed, so the driver table is not tested")
endif()

add_executable(any_method any_method.cpp)
target_link_libraries(any_method PRIVATE regraft::rocm regraft::onnx regraft::standard)
set_target_properties(any_method PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
regraft_configure(any_method)

add_subdirectory(amd)
regraft_pytest(attention_test.py methods_test.py products_test.py released_test.py)
regraft_pytest(commands_test.py code_objects_test.py kernels_test.py node_tests_test.py random_graphs_test.py)
regraft_pytest(control_test.py decoder_test.py)
regraft_pytest(operators_test.py random_test.py variable_operators_test.py weights_test.py)
