# For the demos that have a C++ host. The script that sources this defines $build.

# usage: compile_host SOURCE PROGRAM
compile_host() {
  local headers
  headers=$(dirname "${BASH_SOURCE[0]}")/../host/include
  "${CXX:-c++}" -std=c++20 -Wall -Wextra -I"$headers" "$1" -o "$2" -L"$build/lib" -lcilbridge -Xlinker -rpath -Xlinker "$build/lib"
}
