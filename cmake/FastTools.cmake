# Uses ccache and mold where they are installed. The default preset includes this file.
include(CheckLinkerFlag)

find_program(CCACHE_EXECUTABLE ccache)
if(CCACHE_EXECUTABLE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_EXECUTABLE}")
endif()

check_linker_flag(CXX -fuse-ld=mold CILBRIDGE_HAS_MOLD)
if(CILBRIDGE_HAS_MOLD AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld=")
  add_link_options(-fuse-ld=mold)
endif()
