# regraft_add_rules(TARGET FILES file… [FUNCTION name] [INCLUDE_DIRECTORIES folder…] [OPTIONS flag…] [NO_TESTS]
#                   [VERIFY] [PLUGIN target])
#
# Compiles rule files into TARGET, which is made as a static library unless it exists. Its code can then include
# "TARGET.rules.hpp" and pass `TARGET_rules()`, or FUNCTION, to `Rulebook::add`. `use` looks beside each file, then in
# INCLUDE_DIRECTORIES, then among regraft's own rules. OPTIONS go to rulec. The `test` lines become a CTest test,
# and with VERIFY so does `regraft verify`. Both load PLUGIN, a MODULE library with a `REGRAFT_PLUGIN`.

function(regraft_add_rules target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_TESTS;VERIFY" "FUNCTION;PLUGIN" "FILES;INCLUDE_DIRECTORIES;OPTIONS")
  if(NOT arg_FILES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: regraft_add_rules(TARGET FILES file... [FUNCTION name] "
                        "[INCLUDE_DIRECTORIES folder...] [OPTIONS flag...] [NO_TESTS] [VERIFY] [PLUGIN target])")
  endif()
  if(NOT arg_FUNCTION)
    string(MAKE_C_IDENTIFIER ${target}_rules arg_FUNCTION)
  endif()

  set(own_rules ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../rules)
  set(search)
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES own_rules CMAKE_CURRENT_SOURCE_DIR)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND search -I ${folder})
  endforeach()
  set(files)
  foreach(file IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND files ${file})
  endforeach()

  # The depfile covers the files that these import.
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.rules)
  set(stem ${folder}/${target}.rules)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${stem}.cpp ${stem}.hpp
    COMMAND regraft::rulec ${files} ${search} ${arg_OPTIONS} --name ${arg_FUNCTION}
            -o ${stem}.cpp --header ${stem}.hpp --depfile ${stem}.d
    DEPENDS regraft::rulec ${files}
    DEPFILE ${stem}.d
    COMMENT "Compiling the rules of ${target}"
    VERBATIM)

  if(NOT TARGET ${target})
    add_library(${target} STATIC)
  endif()
  target_sources(${target} PRIVATE ${stem}.cpp ${stem}.hpp)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}>)
  # Set as properties, since the target's owner may use either signature of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES regraft::engine)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES regraft::engine)

  # regraft's own tests stay out of a project that builds it as a part.
  if(PROJECT_NAME STREQUAL "regraft" AND NOT REGRAFT_TESTS)
    return()
  endif()
  set(tester regraft::regraft test)
  if(TARGET regraft::ruletest)
    set(tester regraft::ruletest)
    if(arg_VERIFY)
      message(FATAL_ERROR "VERIFY needs the evaluator, and regraft was built with REGRAFT_ENGINE_ONLY")
    endif()
  endif()
  if(arg_PLUGIN)
    list(APPEND search --plugin $<TARGET_FILE:${arg_PLUGIN}>)
  endif()
  if(NOT arg_NO_TESTS)
    add_test(NAME ${target}.rules COMMAND ${tester} ${files} ${search})
  endif()
  if(arg_VERIFY)
    add_test(NAME ${target}.verify COMMAND regraft::regraft verify ${files} ${search})
  endif()
endfunction()
