cmake_minimum_required(VERSION 3.25)
project(tiny CXX)
enable_testing()

find_package(regraft REQUIRED)

add_executable(tiny tiny.cpp)
target_link_libraries(tiny PRIVATE regraft::engine)
regraft_add_rules(tiny FILES tiny.rules OPTIONS -Werror)
