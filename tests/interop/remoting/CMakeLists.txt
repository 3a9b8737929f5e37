target_link_libraries(rpc_tests PRIVATE capnp-rpc) # the oracle

cilbridge_capnp_library(capnpc capnp)
add_executable(stock_client peers/stock_client.cpp)
target_link_libraries(stock_client PRIVATE capnpc capnp-rpc cilbridge_options)
add_executable(dynamic_client peers/dynamic_client.cpp)
target_link_libraries(dynamic_client PRIVATE dynamic cilbridge_options)

add_test(NAME remoting_processes COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/processes_test.py")
set_tests_properties(
  remoting_processes PROPERTIES ENVIRONMENT "CILBRIDGE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
