find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(cilbridge ${cli_sources})
target_compile_definitions(cilbridge PRIVATE CILBRIDGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cilbridge PRIVATE host diagnostics cilbridge_options CLI11::CLI11)

# The commands that run no managed code; see verbs.h.
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
cilbridge_folder(dependencies dependencies USES ffi LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto)
file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.cpp)
add_executable(cilbridge-tools ${tool_sources})
target_compile_definitions(cilbridge-tools PRIVATE CILBRIDGE_VERSION="${PROJECT_VERSION}")
target_include_directories(cilbridge-tools PRIVATE "${PROJECT_BINARY_DIR}/views/host")
target_link_libraries(cilbridge-tools PRIVATE findings cls inspector checker dependencies verifier cilbridge_options CLI11::CLI11)

set(man_page "${PROJECT_BINARY_DIR}/share/man/man1/cilbridge.1")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/man/man1")
add_custom_command(
  OUTPUT "${man_page}"
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/manual/write-man-page" $<TARGET_FILE:cilbridge> "${man_page}"
  DEPENDS cilbridge cilbridge-tools manual/write-man-page
  COMMENT "Writing the man page"
  VERBATIM)
add_custom_target(man_page ALL DEPENDS "${man_page}")
if(NOT SKBUILD) # a wheel has no place for these
  install(FILES "${man_page}" DESTINATION share/man/man1)
  install(FILES manual/completion.bash DESTINATION share/bash-completion/completions RENAME cilbridge)
endif()
