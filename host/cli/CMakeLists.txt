find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(cilbridge ${cli_sources})
target_compile_definitions(cilbridge PRIVATE CILBRIDGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cilbridge PRIVATE host cilbridge_options CLI11::CLI11)
