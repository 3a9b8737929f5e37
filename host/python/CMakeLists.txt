# The package in BUILD/python/. Its extension keeps to the stable ABI, so one build serves Python 3.11 and later.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

set(package "${PROJECT_BINARY_DIR}/python/cilbridge")
file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
add_library(cilbridge_python MODULE ${native_sources})
set_target_properties(cilbridge_python PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so
                                                  LIBRARY_OUTPUT_DIRECTORY "${package}")
target_compile_definitions(cilbridge_python PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN)
# An interpreter that is ending unwinds the threads that ask for the GIL, and no destructor may run then.
target_compile_options(cilbridge_python PRIVATE -fno-exceptions $<TARGET_PROPERTY:cilbridge_options,INTERFACE_COMPILE_OPTIONS>)
target_link_libraries(cilbridge_python PRIVATE cilbridge::cilbridge Python3::Module)

file(GLOB python_files CONFIGURE_DEPENDS cilbridge/*.py cilbridge/*.pyi cilbridge/py.typed)
list(FILTER python_files EXCLUDE REGEX "/__main__.py$") # only the wheel has the command inside it
file(MAKE_DIRECTORY "${package}")
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(cilbridge_python PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
  install(TARGETS cilbridge_python LIBRARY DESTINATION .)
else()
  set_target_properties(cilbridge_python PROPERTIES INSTALL_RPATH "$ORIGIN/../../..")
  install(TARGETS cilbridge_python LIBRARY DESTINATION lib/python3/dist-packages/cilbridge)
  install(FILES ${python_files} DESTINATION lib/python3/dist-packages/cilbridge)
endif()
