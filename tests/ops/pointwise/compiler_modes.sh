#!/bin/sh
# The vector layer refuses -ffast-math, and is right with the x87 unit, as 32-bit x86 uses it.
# shellcheck disable=SC2086 # These variables hold several words.
set -eu
here=tests/ops/pointwise
flags="-D_DEFAULT_SOURCE -I${top_srcdir:?}/src/include -I$top_srcdir/generated -I$top_srcdir/$here"
flags="$flags -I$top_srcdir/tests/support -I${top_builddir:?}/$here"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for flag in -ffast-math -ffinite-math-only; do
  ${CC:?} $flags $flag -E -o "$work/layer.i" "$top_builddir/$here/layer.c" 2>"$work/errors" && exit 1
  grep -q 'need IEEE arithmetic' "$work/errors"
done

# Some unsafe flags define no macro, and each compiler has its own.
for compiler in "$CC" $(command -v clang); do
  for flag in -funsafe-math-optimizations '-ffast-math -fno-finite-math-only' -freciprocal-math; do
    $compiler $flags -DVF_BASELINE_ONLY $flag -fsyntax-only "$top_builddir/$here/layer.c" \
      2>"$work/errors" && exit 1
    grep -q -e '-fno-fast-math' "$work/errors"
  done
done

echo 'int x;' | $CC -mfpmath=387 -fsyntax-only -x c - || exit 0 # Only gcc on x86 has that mode.
$CC $flags ${CFLAGS-} ${CPPFLAGS-} -O1 -mfpmath=387 -DVF_BASELINE_ONLY -c -o "$work/layer.o" \
  "$top_builddir/$here/layer.c"
$CC $flags ${CFLAGS-} -o "$work/test" "$top_srcdir/$here/test_vector_math.c" "$work/layer.o" \
  "$top_builddir/tests/support/.libs/libsupport.a" ${LDFLAGS-} -L"$top_builddir/.libs" \
  -Wl,-rpath,"$top_builddir/.libs" -lviewfold -lcmocka -lm
VIEWFOLD_ISA=baseline "$work/test" # 32-bit x86 has no other set.
