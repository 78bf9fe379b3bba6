cmake_minimum_required(VERSION 3.25)
project(regraft_mlir C CXX)
enable_testing()

find_package(regraft REQUIRED)
find_package(MLIR 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

add_executable(regraft-opt main.cpp mirror.cpp)
target_include_directories(regraft-opt SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(regraft-opt PRIVATE regraft::engine MLIR LLVM)
regraft_add_rules(regraft-opt FILES arith.rules FUNCTION arith_rules OPTIONS -Werror VERIFY)
