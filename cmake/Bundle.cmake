# Makes an installation whole and relocatable: it gets the libraries that it was built with, but for the C and C++ ones.

set(libraries ${REGRAFT_PRIVATE_LIBRARIES})
install(IMPORTED_RUNTIME_ARTIFACTS fmt::fmt LIBRARY DESTINATION ${libraries})
install(FILES $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>/fmt/base.h
        DESTINATION include/regraft/bundled/fmt)

regraft_install_run_path(rulec bin $ORIGIN/../${libraries})
if(REGRAFT_ENGINE_ONLY)
  regraft_install_run_path(ruletest bin $ORIGIN/../${libraries})
  return()
endif()
regraft_install_run_path(regraft bin $ORIGIN/../${libraries})
regraft_install_run_path(regraft_c lib $ORIGIN/../${libraries})
regraft_install_run_path(regraft_onnx_library ${libraries} $ORIGIN)

find_package(ONNX REQUIRED)
find_package(libzip REQUIRED)
install(IMPORTED_RUNTIME_ARTIFACTS ONNX::onnx libzip::zip RUNTIME_DEPENDENCY_SET bundled
        LIBRARY DESTINATION ${libraries})
install(CODE "if(POLICY CMP0207)\n  cmake_policy(SET CMP0207 NEW)\nendif()")
install(RUNTIME_DEPENDENCY_SET bundled PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|rt|gcc_s|stdc..)\\.so"
        LIBRARY DESTINATION ${libraries})
