#!/bin/sh
# The library survives where gcc's OpenMP alone would not: in a child that loads it after its parent
# used OpenMP, and with too little address space for the stacks of its threads.
# shellcheck disable=SC2086,SC3045 # The flags are several words, and every shell has ulimit -v.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
libs=${top_builddir:?}/.libs

case ${CFLAGS-} in
*-fsanitize=*) echo 'Sanitizers reserve terabytes of address space.' && exit 77 ;;
esac
test -n "${OPENMP_CFLAGS-}" && test -f "$libs/libviewfold.so" && test -f /proc/self/stat || exit 77

${CC:?} ${CFLAGS-} $OPENMP_CFLAGS -o "$work/host" "${top_srcdir:?}/tests/core/threads_host.c" -ldl
$CC ${CFLAGS-} -I"$top_srcdir/src/include" -I"$top_srcdir/generated" -shared -fPIC \
  -o "$work/plugin.so" "$top_srcdir/tests/core/threads_plugin.c" -L"$libs" -Wl,-rpath,"$libs" -lviewfold
"$work/host" fork "$work/plugin.so"
ulimit -v 400000
"$work/host" many "$work/plugin.so"
for size in 100M ' 100000 ' '1 g'; do OMP_STACKSIZE=$size "$work/host" many "$work/plugin.so"; done
