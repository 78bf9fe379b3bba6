# The CMake package, both for an installation and for the build folder itself.
include(CMakePackageConfigHelpers)

set(folder share/regraft)
write_basic_package_version_file(regraftConfigVersion.cmake COMPATIBILITY SameMinorVersion)

set(rules_function ${PROJECT_SOURCE_DIR}/cmake/RegraftRules.cmake)
configure_file(cmake/regraftConfig.cmake.in regraftConfig.cmake @ONLY)
export(EXPORT regraft NAMESPACE regraft:: FILE regraftTargets.cmake)

set(rules_function "\${CMAKE_CURRENT_LIST_DIR}/RegraftRules.cmake")
configure_file(cmake/regraftConfig.cmake.in installed/regraftConfig.cmake @ONLY)
install(EXPORT regraft NAMESPACE regraft:: FILE regraftTargets.cmake DESTINATION ${folder}/cmake)
install(FILES cmake/RegraftRules.cmake ${PROJECT_BINARY_DIR}/installed/regraftConfig.cmake
              ${PROJECT_BINARY_DIR}/regraftConfigVersion.cmake DESTINATION ${folder}/cmake)
install(DIRECTORY rules DESTINATION ${folder} FILES_MATCHING PATTERN *.rules)
install(DIRECTORY ir grammar engine verify backends DESTINATION include/regraft FILES_MATCHING PATTERN *.hpp)
install(FILES tools/standard.hpp DESTINATION include/regraft/tools)

# For projects that use the build folder as it is: `cmake --toolchain build/toolchain.cmake`.
file(CONFIGURE OUTPUT toolchain.cmake @ONLY CONTENT [[
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@")
set(CMAKE_CXX_FLAGS_INIT "@CMAKE_CXX_FLAGS@ @CMAKE_CXX_FLAGS_RELEASE@")
set(regraft_DIR "@PROJECT_BINARY_DIR@")
]])
