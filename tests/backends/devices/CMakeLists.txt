# Fakes of the vendors' libraries, from which the tests put installations together. Like Debian's, they name what they
# need without saying where it is.
set(fakes ${PROJECT_BINARY_DIR}/tests/fakes)
function(regraft_fake name soname)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "NEEDS")
  add_library(fake_${name} SHARED ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(fake_${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(fake_${name} PRIVATE ${arg_NEEDS})
  target_compile_options(fake_${name} PRIVATE -fno-sanitize=all)
  target_link_options(fake_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(fake_${name} PROPERTIES OUTPUT_NAME ${soname} PREFIX "" SUFFIX "" SKIP_BUILD_RPATH ON
                                                LIBRARY_OUTPUT_DIRECTORY ${fakes})
  regraft_configure(fake_${name})
endfunction()

regraft_fake(hsa libhsa-runtime64.so.1 fake_hsa.cpp)
regraft_fake(hip libamdhip64.so.6 fake_hip.cpp fake_hip_rest.cpp NEEDS fake_hsa fmt::fmt-header-only)
regraft_fake(rocblas librocblas.so.4 fake_rocblas.cpp)
regraft_fake(hipblas libhipblas.so.2 fake_hipblas.cpp NEEDS fake_rocblas)

regraft_test(devices machine_test.cpp upload_test.cpp LIBRARIES regraft::rocm_runtime)
target_compile_definitions(test_devices PRIVATE REGRAFT_FAKES="${fakes}")
add_dependencies(test_devices fake_hip fake_hipblas)

regraft_pytest(blas_test.py doctor_test.py installations_test.py)
