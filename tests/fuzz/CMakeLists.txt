# The targets build in every configuration, so that they can be linted, but only the asan preset makes a program of them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_targets PUBLIC host cls inspector capnp cilbridge_options)
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD OFF)

if(CILBRIDGE_FUZZERS)
  set(graphs_dll "${PROJECT_BINARY_DIR}/fuzz/Graphs.dll")
  cilbridge_assembly(
    "${graphs_dll}"
    SOURCES Graphs.cs ../interop/remoting/programs/random_graphs.cs
    REFERENCES "${cilbridge_dll}"
    OPTIONS -unsafe -nullable:disable)
  add_custom_target(fuzz_graphs DEPENDS "${graphs_dll}")
  add_dependencies(fuzz_graphs managed)

  add_executable(fuzzer EXCLUDE_FROM_ALL)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzer fuzz_graphs)
endif()
