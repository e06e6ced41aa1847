#!/bin/sh
# Random formulas with named axes, subscripts and recurrences against NumPy.
# VIEWFOLD_TEST_SEED gives others. VIEWFOLD_FORMULAS=N gives N of them, and on each instruction set,
# which takes several times as long to compile.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
"${PYTHON:?}" -c 'import numpy; numpy.from_dlpack' || exit 77
export PYTHONPATH="$top_builddir/python"
"$PYTHON" -B -c 'import viewfold; viewfold.Tensor.__dlpack__' || exit 77

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
set -- "${VIEWFOLD_TEST_SEED:-1}" 0 "${VIEWFOLD_FORMULAS:-22}"
flags='-Og -DVF_BASELINE_ONLY' isas=baseline
[ -z "${VIEWFOLD_FORMULAS-}" ] || flags=-O1 isas='baseline avx2 avx512'

"$PYTHON" -B "$top_srcdir/tests/formulas/axes/draw.py" "$@" >drawn.lua
"$top_builddir/bin/viewfold" generate drawn.lua -o .
# shellcheck disable=SC2086 # These variables hold several words.
${CC:?} ${CFLAGS-} $flags -g0 -Wall -Wextra -Wshadow -Werror -I"$top_srcdir/src/include" \
  -I"$top_srcdir/generated" -fPIC -shared drawn.c -o drawn.so \
  ${LDFLAGS-} -L"$top_builddir/.libs" -lviewfold -lm

for isa in $isas; do
  echo "$isa"
  VIEWFOLD_ISA=$isa "$PYTHON" -B "$top_srcdir/tests/formulas/axes/compare.py" ./drawn.so "$@"
done
