#!/bin/sh
# The limits hold within 400 MB of address space and 20 seconds of processor time for each process.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

case ${CFLAGS-} in
*-fsanitize=*) echo 'Sanitizers reserve terabytes of address space.' && exit 77 ;;
esac
# shellcheck disable=SC3045 # Every shell in use has these, though POSIX does not ask for them.
ulimit -v 400000 && ulimit -t 20
export OMP_NUM_THREADS=1

"${top_builddir:?}/tests/core/test_limits"
"$top_builddir/tests/io/test_npy"
[ "${LUA:?}" != no ] || exit 0

# refused FRAGMENT: the description in $work must be refused with that message, and no output.
refused() {
  status=0
  "$top_builddir/bin/viewfold" generate "$work/ops.lua" -o "$work/out" 2>"$work/said" || status=$?
  cut -c 1-200 "$work/said"
  [ $status = 1 ] && grep -qF "$1" "$work/said" && [ ! -e "$work/out" ] && return
  echo "expected status 1 and: $1"
  exit 1
}

describe() { printf 'module { prefix = "t" }\n%s\n' "$1" >"$work/ops.lua"; }

describe 'while true do end'
refused 'stopped after 10000000 steps'
describe 'local s = "x"; while true do s = s .. s end'
refused 'more than 64 MiB'
describe 'local t = {}; for i = 1, 1e9 do t[i] = ("x"):rep(1000) .. i end'
refused 'more than 64 MiB'
describe 'local s = ("x"):rep(1e10)'
refused 'string too large'
describe 'view(("v"):rep(64)) { doc = "A long name." }'
refused 'at most 63 characters'
describe 'local p = {}; for i = 1, 17 do p[i] = "int p" .. i end; view "v" { doc = "x", params = p }'
refused 'the limit is 16'
dd if=/dev/null of="$work/ops.lua" bs=1024 seek=1000000 2>/dev/null
refused 'larger than the limit of 8 MiB'
