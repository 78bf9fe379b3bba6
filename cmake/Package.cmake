# The CMake package, both for an installation and for the build folder itself.
include(CMakePackageConfigHelpers)

set(folder share/regraft)
write_basic_package_version_file(regraftConfigVersion.cmake COMPATIBILITY SameMinorVersion)

set(rules_function ${PROJECT_SOURCE_DIR}/cmake/RegraftRules.cmake)
set(find_fmt "find_dependency(fmt ${fmt_VERSION} HINTS \"${fmt_DIR}\")")
configure_file(cmake/regraftConfig.cmake.in regraftConfig.cmake @ONLY)
export(EXPORT regraft NAMESPACE regraft:: FILE regraftTargets.cmake)

set(rules_function "\${CMAKE_CURRENT_LIST_DIR}/RegraftRules.cmake")
if(REGRAFT_BUNDLE)
  set(find_fmt "")
  include(cmake/Bundle.cmake)
endif()
configure_file(cmake/regraftConfig.cmake.in installed/regraftConfig.cmake @ONLY)
install(EXPORT regraft NAMESPACE regraft:: FILE regraftTargets.cmake DESTINATION ${folder}/cmake)
install(FILES cmake/RegraftRules.cmake ${PROJECT_BINARY_DIR}/installed/regraftConfig.cmake
              ${PROJECT_BINARY_DIR}/regraftConfigVersion.cmake DESTINATION ${folder}/cmake)
if(REGRAFT_ENGINE_ONLY)
  install(DIRECTORY include/regraft/support include/regraft/ir include/regraft/grammar include/regraft/engine
          DESTINATION include/regraft)
else()
  install(DIRECTORY include/regraft DESTINATION include)
  install(DIRECTORY rules DESTINATION ${folder} FILES_MATCHING PATTERN *.rules)
  foreach(stem regraft_rules.rules regraft_pnnx_rules.rules)
    install(FILES ${PROJECT_BINARY_DIR}/rules/${stem}/${stem}.hpp DESTINATION include)
  endforeach()
endif()

# For projects that use the build folder as it is: `cmake --toolchain build/toolchain.cmake`.
file(CONFIGURE OUTPUT toolchain.cmake @ONLY CONTENT [[
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@")
set(CMAKE_CXX_FLAGS_INIT "@CMAKE_CXX_FLAGS@ @CMAKE_CXX_FLAGS_RELEASE@")
set(regraft_DIR "@PROJECT_BINARY_DIR@")
]])
