find_package(CLI11 2.4 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ONNX 1.17 REQUIRED)

function(regraft_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  add_executable(regraft::${name} ALIAS ${name})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_compile_definitions(${name} PRIVATE REGRAFT_VERSION="${PROJECT_VERSION}")
  regraft_configure(${name})
endfunction()

# The argument parser is slow to compile, and runs once.
set_source_files_properties(rulec.cpp regraft/main.cpp PROPERTIES COMPILE_OPTIONS -O1)

regraft_program(rulec rulec.cpp LIBRARIES regraft::grammar CLI11::CLI11)

regraft_program(onnx_schemas onnx_schemas.cpp LIBRARIES regraft::ir ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)

regraft_library(standard standard.cpp PUBLIC regraft::engine PRIVATE regraft::rules regraft::onnx_infer regraft::eval)

regraft_program(regraft
  regraft/main.cpp regraft/explain.cpp regraft/opt.cpp regraft/report.cpp regraft/rewriting.cpp regraft/rules.cpp
  regraft/test.cpp regraft/compile.cpp regraft/npy.cpp regraft/run.cpp regraft/tensors.cpp regraft/verify.cpp
  LIBRARIES regraft::standard regraft::onnx regraft::rocm regraft::verify CLI11::CLI11 nlohmann_json::nlohmann_json)

regraft_export(rulec rulec)
regraft_export(regraft regraft)
