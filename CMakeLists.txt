cmake_minimum_required(VERSION 3.25)
project(regraft VERSION 0.1.0 LANGUAGES CXX)

option(REGRAFT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Targets.cmake)
include(cmake/RegraftRules.cmake)

find_package(fmt REQUIRED)

if(REGRAFT_TESTS)
  enable_testing()
endif()

add_subdirectory(ir)
add_subdirectory(grammar)
add_subdirectory(engine)
add_subdirectory(verify)
add_subdirectory(rules)
add_subdirectory(backends/rocm)
add_subdirectory(tools)
include(cmake/Package.cmake)

if(REGRAFT_TESTS)
  add_subdirectory(tests)
endif()
