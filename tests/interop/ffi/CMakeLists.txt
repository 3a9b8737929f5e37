# The tests of native interop that need a process of their own.
add_test(NAME native_process COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/process_test.py")
add_test(NAME native_signatures COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/signatures.py")
set_tests_properties(native_process native_signatures PROPERTIES ENVIRONMENT "CILBRIDGE_BUILD=${PROJECT_BINARY_DIR}")

add_test(NAME native_demo COMMAND "${PROJECT_SOURCE_DIR}/demos/native/run" "${PROJECT_BINARY_DIR}")
set_tests_properties(native_demo PROPERTIES PASS_REGULAR_EXPRESSION
                                            "one word +5999 bytes deflate to [0-9][0-9]\n.*asked C# for memory [1-9]")
