# libcilbridge.so, and Cilbridge.Hosting.dll, which it loads from its own folder.

set(hosting_dll "${PROJECT_BINARY_DIR}/lib/Cilbridge.Hosting.dll")
file(GLOB hosting_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/host/managed/*.cs")
cilbridge_assembly("${hosting_dll}" SOURCES ${hosting_sources} REFERENCES "${cilbridge_dll}" OPTIONS -unsafe)
add_custom_target(cilbridge_hosting DEPENDS "${hosting_dll}")
add_dependencies(cilbridge_hosting managed)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.cpp)
add_library(cilbridge_library SHARED ${library_sources})
add_library(cilbridge::cilbridge ALIAS cilbridge_library)
add_dependencies(cilbridge_library cilbridge_hosting)
set_target_properties(
  cilbridge_library
  PROPERTIES OUTPUT_NAME cilbridge
             EXPORT_NAME cilbridge
             SOVERSION ${PROJECT_VERSION_MAJOR}
             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
             LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_compile_definitions(cilbridge_library PRIVATE CILBRIDGE_VERSION="${PROJECT_VERSION}")
target_compile_features(cilbridge_library INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_include_directories(cilbridge_library INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/include>"
                                                       "$<INSTALL_INTERFACE:include>")
target_link_libraries(cilbridge_library PRIVATE host cilbridge_options)
# Signal handlers and thread exits lead into the library for as long as the process lives, so it is never unloaded.
target_link_options(cilbridge_library PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                    LINKER:--wrap=stderr,--build-id,-z,nodelete)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=") # a sanitizer's functions come from the program
  target_link_options(cilbridge_library PRIVATE LINKER:--no-undefined)
endif()
