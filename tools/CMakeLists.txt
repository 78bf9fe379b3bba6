function(regraft_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  add_executable(regraft::${name} ALIAS ${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_compile_definitions(${name} PRIVATE REGRAFT_VERSION="${PROJECT_VERSION}")
  regraft_configure(${name})
endfunction()

# The argument and JSON libraries are slow to compile, and little time is spent in them.
set_source_files_properties(rulec.cpp ruletest.cpp regraft/main.cpp report/html_report.cpp regraft/report.cpp lsp/server.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)

regraft_program(rulec rulec.cpp LIBRARIES regraft::grammar CLI11::CLI11)
regraft_export(rulec rulec)

if(REGRAFT_ENGINE_ONLY)
  regraft_program(ruletest ruletest.cpp LIBRARIES regraft::engine CLI11::CLI11)
  regraft_export(ruletest ruletest)
  return()
endif()

find_package(nlohmann_json 3.11 REQUIRED)

regraft_library(tasks
  tasks/check.cpp tasks/devices.cpp tasks/doctor.cpp tasks/explain.cpp tasks/losses.cpp tasks/models.cpp tasks/overview.cpp
  tasks/rules.cpp tasks/self_test.cpp tasks/show.cpp tasks/summary.cpp tasks/surgery.cpp tasks/verify.cpp
  PUBLIC regraft::standard regraft::onnx regraft::pnnx regraft::rocm regraft::onnx_verify)

regraft_library(report report/html_report.cpp
  PUBLIC regraft::engine
  PRIVATE regraft::tasks
  HEADERS nlohmann_json::nlohmann_json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
file(READ report/page.html page)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"html(@page@)html\"\n" @ONLY)
target_include_directories(regraft_report PRIVATE ${PROJECT_BINARY_DIR})

add_subdirectory(c)

regraft_program(regraft
  regraft/main.cpp regraft/explain.cpp regraft/opt.cpp regraft/report.cpp regraft/rewriting.cpp regraft/rules.cpp
  regraft/test.cpp regraft/compile.cpp regraft/npy.cpp regraft/run.cpp regraft/tensors.cpp regraft/verify.cpp
  regraft/doctor.cpp regraft/fmt.cpp regraft/show.cpp lsp/document.cpp lsp/server.cpp
  LIBRARIES regraft::tasks regraft::report CLI11::CLI11 nlohmann_json::nlohmann_json)

regraft_export(regraft regraft)
