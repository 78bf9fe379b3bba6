cmake_minimum_required(VERSION 3.25)
project(tiny CXX)
enable_testing()

find_package(regraft REQUIRED)

add_executable(tiny tiny.cpp)
target_link_libraries(tiny PRIVATE regraft::engine)

add_library(tiny_plugin MODULE plugin.cpp)
target_link_libraries(tiny_plugin PRIVATE regraft::engine)

# The engine alone has no evaluator to verify with.
if(NOT REGRAFT_ENGINE_ONLY)
  set(verify VERIFY)
endif()
regraft_add_rules(tiny FILES tiny.rules OPTIONS -Werror PLUGIN tiny_plugin ${verify})
