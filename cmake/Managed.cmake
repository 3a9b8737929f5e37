# Builds assemblies, first of all lib/Cilbridge.dll. It calls the SDK's C# compiler directly, which needs no
# package source and no MSBuild.
find_program(DOTNET_EXECUTABLE dotnet PATHS ENV DOTNET_ROOT "${PROJECT_BINARY_DIR}/dotnet" REQUIRED)

# The newest match under the SDK's root. `dotnet` may be a wrapper that lives elsewhere, so the SDK says where that is.
function(cilbridge_find_in_sdk result pattern)
  execute_process(COMMAND "${DOTNET_EXECUTABLE}" --list-sdks OUTPUT_VARIABLE sdks)
  if(sdks MATCHES "(^|\n)10\\.[^ ]+ \\[([^\n]+)/sdk\\]")
    file(GLOB matches "${CMAKE_MATCH_2}/${pattern}")
  endif()
  if(NOT matches)
    message(FATAL_ERROR "${DOTNET_EXECUTABLE} has no .NET 10 SDK with ${pattern}; scripts/test installs one")
  endif()
  list(SORT matches COMPARE NATURAL)
  list(GET matches -1 newest)
  set(${result} "${newest}" PARENT_SCOPE)
endfunction()

cilbridge_find_in_sdk(CSHARP_COMPILER "sdk/10.*/Roslyn/bincore/csc.dll")
cilbridge_find_in_sdk(DOTNET_REFERENCE_FOLDER "packs/Microsoft.NETCore.App.Ref/10.*/ref/net10.0")

# cilbridge_assembly(<file> SOURCES <files>... [REFERENCES <assemblies>...] [OPTIONS <the compiler's>...] [DOCUMENTED])
function(cilbridge_assembly file)
  cmake_parse_arguments(PARSE_ARGV 1 arg DOCUMENTED "" "SOURCES;REFERENCES;OPTIONS")
  file(GLOB references "${DOTNET_REFERENCE_FOLDER}/*.dll")
  list(APPEND references ${arg_REFERENCES})
  list(TRANSFORM references PREPEND -reference:)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  if(arg_DOCUMENTED)
    cmake_path(REPLACE_EXTENSION file .xml OUTPUT_VARIABLE documentation)
    list(APPEND arg_OPTIONS "-doc:${documentation}")
  endif()
  add_custom_command(
    OUTPUT "${file}" ${documentation}
    COMMAND "${DOTNET_EXECUTABLE}" "${CSHARP_COMPILER}" -nologo -noconfig -target:library -optimize -deterministic
            -nullable:enable -warn:9999 -warnaserror "-out:${file}" ${arg_OPTIONS} ${references} ${arg_SOURCES}
    DEPENDS ${arg_SOURCES} ${arg_REFERENCES}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Building ${name}"
    VERBATIM)
endfunction()

set(cilbridge_dll "${PROJECT_BINARY_DIR}/lib/Cilbridge.dll")
file(GLOB_RECURSE managed_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/interop/remoting/managed/*.cs")
# Its entry point is the child process of Isolation.Process.
cilbridge_assembly("${cilbridge_dll}" SOURCES ${managed_sources} OPTIONS -target:exe DOCUMENTED)
add_custom_target(managed ALL DEPENDS "${cilbridge_dll}")
