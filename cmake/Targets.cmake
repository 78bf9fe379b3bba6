# How the project's own libraries and programs are compiled, and how they find each other.

# Below the build folder or an installation, the place of the shared libraries that only regraft uses.
set(REGRAFT_PRIVATE_LIBRARIES lib/regraft)

if(REGRAFT_INSTALL)
  add_custom_target(regraft_installed)  # All that an installation holds.
endif()

function(regraft_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})  # The headers that hosts do not get.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           -fno-semantic-interposition -ffp-contract=off)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
endfunction()

# Lets TARGET find the private libraries under ROOT, which is relative to its own folder.
function(regraft_run_path target root)
  # One search path serves both trees. CMake would otherwise pad it with an empty entry, which means the current folder.
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN/${root}/${REGRAFT_PRIVATE_LIBRARIES};${CMAKE_BUILD_RPATH}" INSTALL_RPATH_USE_LINK_PATH ON
    BUILD_WITH_INSTALL_RPATH ON REGRAFT_INSTALLED ON)
endfunction()

# The linker's own run paths lead to the build machine's libraries, so an installed copy gets just this one.
function(regraft_install_run_path target folder run_path)
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\"
                               NEW_RPATH [[${run_path}]])" ${ARGN})
endfunction()

# Makes the target regraft::NAME in the CMake package.
function(regraft_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  regraft_run_path(${target} ..)
  if(REGRAFT_INSTALL)
    add_dependencies(regraft_installed ${target})
    install(TARGETS ${target} EXPORT regraft RUNTIME DESTINATION bin ARCHIVE DESTINATION lib
                                             LIBRARY DESTINATION ${REGRAFT_PRIVATE_LIBRARIES})
  endif()
endfunction()

# regraft_library(NAME SOURCES… [PUBLIC LIBRARIES…] [PRIVATE LIBRARIES…] [HEADERS LIBRARIES…]) makes regraft::NAME.
# HEADERS are other projects' libraries whose headers alone it needs, and of which a host needs nothing.
function(regraft_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE;HEADERS")
  add_library(regraft_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  add_library(regraft::${name} ALIAS regraft_${name})
  target_compile_features(regraft_${name} PUBLIC cxx_std_20)
  target_include_directories(regraft_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:include>)
  target_link_libraries(regraft_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  foreach(library IN LISTS arg_HEADERS)
    target_include_directories(regraft_${name} SYSTEM PRIVATE
                               $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
  regraft_configure(regraft_${name})
  regraft_export(regraft_${name} ${name})
endfunction()

# TARGET opens the shared LIBRARY by the name that MACRO gives SOURCE, so its folder goes on the run path of whatever
# links TARGET. Our own programs have a relative path instead.
function(regraft_loads target library source macro)
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS ${macro}="$<TARGET_SONAME_FILE_NAME:${library}>")
  set(installed $<INSTALL_PREFIX>/${REGRAFT_PRIVATE_LIBRARIES})
  get_target_property(is_imported ${library} IMPORTED)
  if(is_imported)
    get_target_property(file ${library} LOCATION)
    cmake_path(GET file PARENT_PATH built)
    if(NOT REGRAFT_BUNDLE)
      set(installed ${built})
    endif()
  else()
    get_target_property(built ${library} LIBRARY_OUTPUT_DIRECTORY)
    add_dependencies(${target} ${library})
  endif()
  set(for_hosts $<NOT:$<BOOL:$<TARGET_PROPERTY:REGRAFT_INSTALLED>>>)
  target_link_options(${target} INTERFACE "$<BUILD_INTERFACE:$<${for_hosts}:LINKER:-rpath,${built}>>"
                                          "$<INSTALL_INTERFACE:LINKER:-rpath,${installed}>")
endfunction()
