# What is installed, and the packages made of it. The programs and the library find their assemblies in ../lib, so the
# layout under a prefix is fixed, and an installation can be moved.

install(TARGETS cilbridge-tools RUNTIME DESTINATION bin)
install(FILES "${cilbridge_dll}" "${PROJECT_BINARY_DIR}/lib/Cilbridge.xml" "${PROJECT_BINARY_DIR}/lib/Cilbridge.Hosting.dll"
        DESTINATION lib)
set_target_properties(cilbridge PROPERTIES EXPORT_NAME program)
add_executable(cilbridge::program ALIAS cilbridge)

if(SKBUILD) # a wheel holds no links and no headers
  install(TARGETS cilbridge cilbridge_library RUNTIME DESTINATION bin LIBRARY DESTINATION lib NAMELINK_SKIP)
  return()
endif()

include(CMakePackageConfigHelpers)
install(TARGETS cilbridge cilbridge_library EXPORT cilbridge RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(DIRECTORY host/include/ DESTINATION include)
install(EXPORT cilbridge NAMESPACE cilbridge:: FILE cilbridge-config.cmake DESTINATION lib/cmake/cilbridge)
write_basic_package_version_file(cilbridge-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/cilbridge-config-version.cmake" DESTINATION lib/cmake/cilbridge)
configure_file(cmake/cilbridge.pc.in cilbridge.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cilbridge.pc" DESTINATION lib/pkgconfig)
install(DIRECTORY docs/ DESTINATION share/doc/cilbridge)
install(FILES cls-checker/cls.targets DESTINATION share/cilbridge)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

configure_file(cmake/Cilbridge.nuspec.in Cilbridge.nuspec @ONLY)
add_custom_target(
  nupkg
  COMMAND "${DOTNET_EXECUTABLE}" pack Cilbridge.nuspec --output packages
  DEPENDS managed
  VERBATIM)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_CONTACT "The cilbridge maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Runs .NET 10 assemblies, and connects them to C, C++, Python and other processes.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS dotnet-runtime-10.0) # it is often installed without a package
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3 (>= 3.11)")
include(CPack)
