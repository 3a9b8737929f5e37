find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(cilbridge ${cli_sources})
target_compile_definitions(cilbridge PRIVATE CILBRIDGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cilbridge PRIVATE host cilbridge_options CLI11::CLI11)

# The commands that run no managed code; see tool_verbs.h.
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
cilbridge_folder(dependencies dependencies USES ffi LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto)
file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.cpp)
add_executable(cilbridge-tools ${tool_sources})
target_compile_definitions(cilbridge-tools PRIVATE CILBRIDGE_VERSION="${PROJECT_VERSION}")
target_include_directories(cilbridge-tools PRIVATE "${PROJECT_BINARY_DIR}/views/host")
target_link_libraries(cilbridge-tools PRIVATE findings cls inspector checker dependencies verifier cilbridge_options CLI11::CLI11)
