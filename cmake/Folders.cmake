# cilbridge_folder(<target> <folder> [USES <targets>...] [LIBRARIES <private libraries>...])
#
# Makes a library of one source folder. The target sees only its own headers and those of the folders that it uses,
# through a tree of links, so an include that points the wrong way fails the build.
function(cilbridge_folder target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "USES;LIBRARIES")
  set(path "${PROJECT_SOURCE_DIR}/${folder}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${path}/*.cpp" "${path}/*.S")
  list(FILTER sources EXCLUDE REGEX "/host/(cli|embedding|python)/") # these have targets of their own
  if(NOT sources)
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  else()
    add_library(${target} STATIC ${sources})
    target_link_libraries(${target} PRIVATE cilbridge_options ${arg_LIBRARIES})
    set(scope PUBLIC)
  endif()

  set(view "${PROJECT_BINARY_DIR}/views/${target}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${view}/${parent}")
  file(CREATE_LINK "${path}" "${view}/${folder}" SYMBOLIC)
  target_include_directories(${target} ${scope} "${view}")
  target_link_libraries(${target} ${scope} ${arg_USES})

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/${folder}/*.cpp")
  list(FILTER tests EXCLUDE REGEX "/tests/host/embedding/")
  if(BUILD_TESTING AND tests)
    add_executable(${target}_tests ${tests})
    target_link_libraries(${target}_tests PRIVATE ${target} cilbridge_options ${arg_LIBRARIES} cilbridge_test_support)
    add_test(NAME ${target} COMMAND ${target}_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  endif()
endfunction()
