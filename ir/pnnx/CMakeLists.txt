# libzip brings OpenSSL with it, so it is loaded only when an archive is opened. The build needs just its header.
find_package(libzip 1.10 REQUIRED)

regraft_library(pnnx
  archive.cpp expression.cpp layout.cpp line.cpp operators.cpp parameters.cpp read.cpp write.cpp
  PUBLIC regraft::ir)
target_include_directories(regraft_pnnx SYSTEM PRIVATE $<TARGET_PROPERTY:libzip::zip,INTERFACE_INCLUDE_DIRECTORIES>)
set_property(SOURCE archive.cpp PROPERTY COMPILE_DEFINITIONS REGRAFT_LIBZIP="$<TARGET_SONAME_FILE_NAME:libzip::zip>")

# Its folder goes on the run path of what links this library. Our own programs have theirs already.
get_target_property(libzip_file libzip::zip LOCATION)
cmake_path(GET libzip_file PARENT_PATH libzip_folder)
target_link_options(regraft_pnnx INTERFACE
  "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:REGRAFT_INSTALLED>>>:LINKER:-rpath,${libzip_folder}>")
