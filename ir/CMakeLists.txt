regraft_library(ir
  attributes.cpp dialect.cpp element_type.cpp graph.cpp inference.cpp order.cpp shapes.cpp
  name_table.cpp shared_names.cpp specialise.cpp storage.cpp tensor.cpp
  dimension_facts.cpp dimension_ties.cpp dimensions.cpp polynomial.cpp
  evaluation/elements.cpp evaluation/movement.cpp evaluation/run.cpp evaluation/walker.cpp
  PUBLIC regraft::support)
target_include_directories(regraft_ir SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# These run once or more for each operator.
set_property(SOURCE graph.cpp inference.cpp order.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
