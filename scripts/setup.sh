# Sourced by the other scripts: installs what is missing, and leaves the shell in the project's root.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
cd "$root"
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1

# PACKAGE:COMMAND is satisfied by the command, wherever it came from. The .NET SDK itself loads ICU and OpenSSL.
build_packages=(
  g++:g++ cmake:cmake ninja-build:ninja ccache:ccache mold:mold pkg-config:pkg-config
  boost libasmjit-dev libcapnp-dev libcli11-dev libexpat1-dev libffi-dev libfmt-dev nlohmann-json3-dev
  libdw-dev libicu-dev libssl-dev libsqlite3-0 libzip-dev python3-dev zlib1g-dev
)
test_packages=(libgtest-dev libgmock-dev python3:python3 mono-devel:ilasm haproxy openssl:openssl gdb:gdb)
lint_packages=(clang-format:clang-format clang-tidy:clang-tidy git:git libgrpc++-dev) # the last, for a benchmark's peer
sanitizer_packages=(clang-14:clang++-14 libclang-rt-14-dev llvm-14) # the last, to name frames
oldest_boost=1.81

say() { echo "== $*" >&2; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  case $1 in
    *:*) has "${1#*:}" ;;
    boost) has_boost ;;
    *) [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]] ;;
  esac
}

has_boost() {
  local version
  version=$(sed -n 's/^#define BOOST_LIB_VERSION "\(.*\)"/\1/p' /usr/include/boost/version.hpp 2>/dev/null) &&
    dpkg --compare-versions "${version//_/.}" ge "$oldest_boost"
}

# Ubuntu's default Boost is new enough. Debian 12's is not, but it has a newer one under another name.
boost_package() {
  local candidate
  candidate=$(LC_ALL=C apt-cache policy libboost-dev | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p')
  if dpkg --compare-versions "$candidate" ge "$oldest_boost"; then
    echo libboost-dev
  else
    echo "libboost$oldest_boost-dev"
  fi
}

install_packages() {
  local entry index missing=()
  if ! has apt-get; then
    say "There is no apt-get, so these must be installed already: ${*%%:*}"
    return
  fi
  for entry; do
    is_installed "$entry" || missing+=("${entry%%:*}")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || has sudo || fail "there is no sudo; run this once as root, to install: ${missing[*]}"

  say "Installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq || say "Some package lists did not update; trying those at hand"
  for index in "${!missing[@]}"; do
    [[ ${missing[index]} != boost ]] || missing[index]=$(boost_package)
  done
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

has_conda() { has micromamba || has conda; }

# conda_install FOLDER PACKAGE...
conda_install() {
  local folder=$1 client=conda
  shift
  if has micromamba; then client=micromamba; fi
  say "Installing from conda-forge into $folder: $*"
  rm -rf "$folder"
  "$client" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
}

# Prints the root of the .NET 10 SDK that a `dotnet` program has. The program may be a wrapper that lives elsewhere.
sdk_root_of() {
  "$1" --list-sdks 2>/dev/null | sed -n 's|^10\.[^ ]* \[\(.*\)/sdk\]$|\1|p' | tail -n 1 | grep .
}

install_dotnet() {
  mkdir -p "$build"
  rm -rf "$build/dotnet"
  if has_conda; then
    conda_install "$build/dotnet-conda" 'dotnet-sdk=10'
    ln -s dotnet-conda/lib/dotnet "$build/dotnet"
  else
    install_packages curl:curl ca-certificates
    say "Installing the .NET 10 SDK into $build/dotnet with Microsoft's installer"
    curl --fail --silent --show-error --location --output "$build/dotnet-install.sh" https://dot.net/v1/dotnet-install.sh
    bash "$build/dotnet-install.sh" --channel 10.0 --install-dir "$build/dotnet" --no-path
  fi
}

use_dotnet() {
  if ! DOTNET_ROOT=$(sdk_root_of dotnet); then
    DOTNET_ROOT=$build/dotnet
    sdk_root_of "$DOTNET_ROOT/dotnet" >/dev/null || install_dotnet
    sdk_root_of "$DOTNET_ROOT/dotnet" >/dev/null || fail "the .NET 10 SDK in $DOTNET_ROOT does not run"
    PATH=$DOTNET_ROOT:$PATH
  fi
  export DOTNET_ROOT
}

# configure ON|OFF: with or without the tests.
configure() {
  use_dotnet
  cmake --preset default --log-level WARNING -D "BUILD_TESTING=$1" -D "DOTNET_EXECUTABLE=$DOTNET_ROOT/dotnet"
}

# configure_sanitized asan|tsan
configure_sanitized() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" "${sanitizer_packages[@]}"
  use_dotnet
  cmake --preset "$1" --log-level WARNING -D "DOTNET_EXECUTABLE=$DOTNET_ROOT/dotnet"
}
