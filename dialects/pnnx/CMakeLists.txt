find_package(libzip 1.10 REQUIRED)

regraft_library(pnnx
  archive.cpp expression.cpp export_plan.cpp line.cpp operators.cpp parameters.cpp read.cpp write.cpp
  PUBLIC regraft::ir
  HEADERS libzip::zip)

regraft_loads(regraft_pnnx libzip::zip archive.cpp REGRAFT_LIBZIP)
