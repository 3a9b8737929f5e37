# Builds lib/Cilbridge.dll. It calls the SDK's C# compiler directly, which needs no package source and no MSBuild.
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

set(cilbridge_dll "${PROJECT_BINARY_DIR}/lib/Cilbridge.dll")
set(managed_references
    System.Collections System.Collections.Concurrent System.Collections.Immutable System.Collections.NonGeneric
    System.ComponentModel.Primitives System.Console System.Diagnostics.Process System.Linq System.Memory
    System.ObjectModel System.Runtime System.Runtime.InteropServices System.Runtime.Loader System.Runtime.Numerics
    System.Runtime.Serialization.Formatters System.Threading)
list(TRANSFORM managed_references REPLACE ".+" "-reference:${DOTNET_REFERENCE_FOLDER}/\\0.dll")
file(GLOB managed_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/interop/remoting/managed/*.cs")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# Its entry point is the child process of Isolation.Process.
add_custom_command(
  OUTPUT "${cilbridge_dll}" "${PROJECT_BINARY_DIR}/lib/Cilbridge.xml"
  COMMAND
    "${DOTNET_EXECUTABLE}" "${CSHARP_COMPILER}" -nologo -noconfig -target:exe -optimize -deterministic
    -nullable:enable -warn:9999 -warnaserror "-out:${cilbridge_dll}" "-doc:${PROJECT_BINARY_DIR}/lib/Cilbridge.xml"
    ${managed_references} ${managed_sources}
  DEPENDS ${managed_sources}
  COMMENT "Building Cilbridge.dll"
  VERBATIM)
add_custom_target(managed ALL DEPENDS "${cilbridge_dll}")
