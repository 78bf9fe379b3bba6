set(fmt fmt::fmt)
if(REGRAFT_BUNDLE)
  get_target_property(fmt_file fmt::fmt LOCATION)
  cmake_path(GET fmt_file FILENAME fmt_file)
  set(fmt $<BUILD_INTERFACE:fmt::fmt> $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${REGRAFT_PRIVATE_LIBRARIES}/${fmt_file}>)
endif()

regraft_library(support error.cpp mapped_file.cpp output_file.cpp shared_library.cpp
  PUBLIC ${fmt}
  PRIVATE ${gcc12_runtime} ${CMAKE_DL_LIBS})
if(REGRAFT_BUNDLE)
  target_include_directories(regraft_support INTERFACE $<INSTALL_INTERFACE:include/regraft/bundled>)
endif()
