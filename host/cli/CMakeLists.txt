find_package(CLI11 REQUIRED)

add_executable(cilbridge main.cpp)
target_compile_definitions(cilbridge PRIVATE CILBRIDGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cilbridge PRIVATE host cilbridge_options CLI11::CLI11)
