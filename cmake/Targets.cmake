# How the project's own libraries and programs are compiled.

function(regraft_configure target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           -fno-semantic-interposition -ffp-contract=off)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
endfunction()

# Makes the target regraft::NAME in the CMake package.
function(regraft_export target name)
  # One search path serves both trees. CMake would otherwise pad it with an empty entry, which means the current folder.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH "$ORIGIN/../lib;${CMAKE_BUILD_RPATH}"
                                             INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON
                                             REGRAFT_INSTALLED ON)
  install(TARGETS ${target} EXPORT regraft)
endfunction()

# regraft_library(NAME SOURCES… [PUBLIC LIBRARIES…] [PRIVATE LIBRARIES…]) makes regraft::NAME.
function(regraft_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  add_library(regraft_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  add_library(regraft::${name} ALIAS regraft_${name})
  target_compile_features(regraft_${name} PUBLIC cxx_std_20)
  target_include_directories(regraft_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                    $<INSTALL_INTERFACE:include/regraft>)
  target_link_libraries(regraft_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  regraft_configure(regraft_${name})
  regraft_export(regraft_${name} ${name})
endfunction()
