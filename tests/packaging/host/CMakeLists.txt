# A host of every target, which finds regraft installed or else fetches it from REPOSITORY.
cmake_minimum_required(VERSION 3.25)
project(host CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(regraft GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(regraft)

add_executable(host host.cpp)
target_link_libraries(host PRIVATE
  regraft::engine regraft::onnx regraft::pnnx regraft::report regraft::rocm regraft::rules regraft::standard)
target_include_directories(host BEFORE PRIVATE own)
regraft_add_rules(host FILES host.rules)
file(GENERATE OUTPUT programs.txt CONTENT "$<TARGET_FILE:regraft::regraft>\n$<TARGET_FILE:regraft::rulec>")
