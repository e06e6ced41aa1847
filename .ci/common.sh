# What the steps share. Sourcing it moves to the top of the tree.
# shellcheck shell=bash disable=SC2034 # The steps use these variables.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
work=build-ci
cores=$(nproc)
strict='-Wall -Wextra -Werror'

# For the builds under a sanitizer.
clang_flags="-O1 -g1 $strict -DVF_NO_UNROLL"

# Environments from conda-forge. They are large, so they outlive the clone.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/viewfold
peers=${VIEWFOLD_PEERS:-$cache/peers}
auditwheel=${VIEWFOLD_AUDITWHEEL:-$cache/auditwheel}
luals=${VIEWFOLD_LUALS:-$cache/luals}
cuda=${VIEWFOLD_CUDA_TOOLS:-$cache/cuda}
pytools=${VIEWFOLD_PYTOOLS:-$cache/pytools}

# Checks against other libraries, kept outside the project.
acceptance=$root/../shared/check

# The tests then include the repeats that "make check" leaves out.
export VIEWFOLD_THOROUGH=1

# Steps run side by side, so an idle OpenMP thread must not spin.
export OMP_WAIT_POLICY=passive
export PYTHONDONTWRITEBYTECODE=1

# tracked PATTERN...: the project's files, new ones included, a line each.
tracked() { git ls-files --cached --others --exclude-standard -- "$@"; }

# configure_in NAME OPTION...: enters build-ci/NAME, and configures it.
configure_in() {
  [ -f configure ] || autoreconf --install
  mkdir -p "$work/$1"
  cd "$work/$1"
  # Libtool runs once per file, and starts faster in a plain shell than in bash.
  CONFIG_SHELL=/bin/sh "$root/configure" --quiet "${@:2}"
}

build() { make --no-print-directory -j "$cores" "$@"; }

# from_make TEXT: what the Makefile here expands TEXT to.
from_make() { make --silent --no-print-directory --eval "expansion: ; @echo $1" expansion; }

# run_tests 'TEST...' MAKE_OPTION...: builds and runs those tests and no others.
run_tests() {
  # shellcheck disable=SC2086 # The list is meant to be split.
  build $1
  build check-TESTS TESTS="$1" check_PROGRAMS= VERBOSE=1 "${@:2}"
}
