# What the demos share. The script that sources this defines $build and fail.

find_dotnet() {
  local candidate
  for candidate in dotnet "${DOTNET_ROOT:-}/dotnet" "$build/dotnet/dotnet" "$build/dotnet/bin/dotnet"; do
    if [[ $'\n'$("$candidate" --list-sdks 2>/dev/null) == *$'\n'10.* ]]; then
      echo "$candidate"
      return
    fi
  done
  fail "found no .NET 10 SDK; scripts/demo installs one"
}

# usage: build_with DOTNET PROJECT
build_with() {
  local log
  log=$(CilbridgeBuild=$build DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
    "$1" build "$2" --configuration Release --disable-build-servers --verbosity quiet 2>&1) ||
    fail "dotnet build failed:"$'\n'"$log"
}
