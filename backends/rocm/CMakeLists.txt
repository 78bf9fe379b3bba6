find_package(nlohmann_json 3.11 REQUIRED)

# What comes before the kernels in every generated source, as one string literal.
set(prelude_parts
  backends/rocm/device/host.hpp backends/rocm/device/prelude.hip
  ir/scalar/narrow.hpp ir/scalar/cast.hpp ir/scalar/arithmetic.hpp ir/scalar/operations.hpp
  backends/rocm/device/conversions.hip backends/rocm/device/library.hip backends/rocm/device/tiles.hip
  backends/rocm/device/matrices.hip backends/rocm/device/product.hip backends/rocm/device/attention.hip)
set(prelude "")
foreach(part IN LISTS prelude_parts)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${part})
  file(READ ${PROJECT_SOURCE_DIR}/${part} text)
  string(REGEX REPLACE "#(pragma once|include)[^\n]*\n" "" text "${text}")
  string(APPEND prelude "${text}\n")
endforeach()
file(CONFIGURE OUTPUT prelude.inc CONTENT "R\"hip(@prelude@)hip\"\n" @ONLY)

# Loads and runs compiled programs. It needs neither the rule engine nor ONNX.
regraft_library(rocm_runtime
  architecture.cpp formulas.cpp program.cpp samples.cpp session.cpp
  runtime/blas.cpp runtime/bounds.cpp runtime/executor.cpp runtime/memory.cpp runtime/states.cpp
  runtime/driver.cpp runtime/emulator.cpp runtime/gpu_device.cpp runtime/host_device.cpp
  runtime/hardware.cpp runtime/installation.cpp runtime/places.cpp runtime/rocblas_kernels.cpp runtime/versions.cpp
  PUBLIC regraft::ir
  HEADERS nlohmann_json::nlohmann_json)

regraft_library(rocm
  compile.cpp generate.cpp tune.cpp
  loops/expressions.cpp loops/indices.cpp loops/kernel.cpp loops/sizes.cpp
  operators/definition.cpp operators/elementwise.cpp operators/folds.cpp operators/gathers.cpp operators/products.cpp
  operators/fourier.cpp operators/grids.cpp operators/random.cpp operators/scatters.cpp operators/weights.cpp
  operators/reductions.cpp operators/views.cpp operators/windows.cpp
  plan/buffers.cpp plan/builder.cpp plan/grouping.cpp plan/orders.cpp plan/parts.cpp plan/planner.cpp
  plan/problems.cpp plan/schedules.cpp plan/support.cpp
  plan/control.cpp plan/control_writer.cpp plan/formula_table.cpp plan/interface.cpp plan/loops.cpp plan/needs.cpp
  plan/regimes.cpp plan/stage_writer.cpp plan/step_writer.cpp
  tiles/attention.cpp tiles/callbacks.cpp tiles/costs.cpp tiles/methods.cpp tiles/product.cpp tiles/units.cpp
  runtime/cache.cpp runtime/compiler.cpp runtime/scratch.cpp
  PUBLIC regraft::rocm_runtime regraft::engine regraft::onnx
  PRIVATE regraft::onnx)
target_include_directories(regraft_rocm PRIVATE ${PROJECT_BINARY_DIR})

# A driver's status is an enum of its own headers, which we read as the int that it is.
target_compile_options(regraft_rocm_runtime PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
