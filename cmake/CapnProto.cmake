# cilbridge_capnp_library(<name> [<libraries that it needs>...])
#
# A program takes the static library where there is one, since each shared one slows the start of every run. Debian's
# static ones are not position-independent, so a shared library of ours takes the shared ones.
function(cilbridge_capnp_library name)
  find_library(${name}_shared_library ${name} REQUIRED)
  find_library(${name}_static_library NAMES lib${name}.a ${name} REQUIRED)
  set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
  add_library(${name} INTERFACE)
  target_link_libraries(${name} INTERFACE "$<IF:${is_program},${${name}_static_library},${${name}_shared_library}>" ${ARGN})
endfunction()

cilbridge_capnp_library(kj)
cilbridge_capnp_library(kj-async kj)
cilbridge_capnp_library(capnp kj)
cilbridge_capnp_library(capnp-rpc capnp kj-async)
