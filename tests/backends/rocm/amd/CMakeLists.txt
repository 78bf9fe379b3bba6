# The emulator, behind a stand-in for libamdhip64, in a folder that ROCM_PATH can name. See docs/emulator.md.
find_path(COMGR_INCLUDE_DIR amd_comgr/amd_comgr.h PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include REQUIRED)
find_library(COMGR_LIBRARY amd_comgr PATHS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(emulator SHARED
  code_object.cpp decoder.cpp dispatch.cpp instruction.cpp lds.cpp memory.cpp numbers.cpp syntax.cpp wave.cpp
  opcodes/accesses.cpp opcodes/bits.cpp opcodes/comparisons.cpp opcodes/control.cpp opcodes/conversions.cpp
  opcodes/division.cpp opcodes/exchanges.cpp opcodes/floats.cpp opcodes/integers.cpp opcodes/matrices.cpp
  opcodes/scalars.cpp opcodes/table.cpp
  runtime/device.cpp runtime/exports.cpp runtime/plan.cpp runtime/streams.cpp)
target_include_directories(emulator SYSTEM PRIVATE ${COMGR_INCLUDE_DIR})
target_link_libraries(emulator PRIVATE regraft::rocm_runtime nlohmann_json::nlohmann_json ${COMGR_LIBRARY})
# Loops over lanes are most of its time.
target_compile_options(emulator PRIVATE -ftree-vectorize -fno-math-errno)
target_link_options(emulator PRIVATE LINKER:--exclude-libs,ALL)
regraft_configure(emulator)
set(installation ${PROJECT_BINARY_DIR}/tests/rocm/lib)
set_target_properties(emulator PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 6 LIBRARY_OUTPUT_DIRECTORY ${installation}
                                          CXX_VISIBILITY_PRESET hidden)

cmake_path(GET COMGR_LIBRARY PARENT_PATH real)
file(GLOB compilers RELATIVE ${real} ${real}/libamd_comgr.so* ${real}/libhiprtc*.so*)
file(MAKE_DIRECTORY ${installation})
foreach(name IN LISTS compilers)
  file(CREATE_LINK ${real}/${name} ${installation}/${name} SYMBOLIC)
endforeach()

regraft_pytest(device_test.py)
# These load the library into Python, which an instrumented one does not allow.
if(NOT CMAKE_CXX_FLAGS_RELEASE MATCHES -fsanitize)
  regraft_pytest(calls_test.py counts_test.py faults_test.py numbers_test.py)
  # Triton is a gigabyte, which `./dev test --all` installs.
  set(triton tests/backends/rocm/amd/triton_test.py)
  add_test(NAME ${triton} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMAND sh -c
           [[test -n "$REGRAFT_PYPI_PYTHON" || exit 77; "$REGRAFT_PYPI_PYTHON" -m pytest -q "$0"]] ${triton})
  set_tests_properties(${triton} PROPERTIES LABELS "python;slow" SKIP_RETURN_CODE 77
                       ENVIRONMENT "REGRAFT=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/regraft")
endif()
