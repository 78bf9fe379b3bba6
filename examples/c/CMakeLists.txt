cmake_minimum_required(VERSION 3.25)
project(host C)

find_package(regraft REQUIRED COMPONENTS c)

add_executable(host host.c)
target_link_libraries(host PRIVATE regraft::c)
