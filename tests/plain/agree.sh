#!/bin/sh
# Plain kernels against the library, on seeded random calls. Arguments name other descriptions.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"
export PATH="${top_builddir:?}/bin:$PATH" PYTHONPATH="$top_builddir/python"
"${PYTHON:?}" -B -c 'import numpy, viewfold; numpy.from_dlpack, viewfold.Tensor.__dlpack__' || exit 77
seed=${VIEWFOLD_TEST_SEED:-1}

if [ $# = 0 ]; then
  "$PYTHON" -B "$top_srcdir/tests/formulas/axes/draw.py" "$seed" 100 4 >drawn.lua
  set -- "$top_srcdir/tests/plain/functions.lua" "$top_srcdir/tests/formulas/traps.lua" drawn.lua
fi

# -Og is the quickest level at which a plain kernel has vectors.
for descriptions; do
  name=$(basename "$descriptions" .lua)
  succeeds viewfold generate "$descriptions" -o .
  succeeds viewfold generate "$descriptions" --target plain -o plain
  # shellcheck disable=SC2086 # These variables hold several words.
  {
    succeeds ${CC:?} ${CFLAGS-} -O0 -g0 -DVF_BASELINE_ONLY -I"$top_srcdir/src/include" \
      -I"$top_srcdir/generated" -fPIC -shared "$name.c" -o library.so \
      ${LDFLAGS-} -L"$top_builddir/.libs" -lviewfold -lm
    succeeds $CC ${CFLAGS-} -Og -g0 -march=native -std=c99 -Wall -Wextra -Wpedantic -Wshadow -Werror \
      -fPIC -shared "plain/$name.c" -o plain.so -lm
  }
  "$PYTHON" -B "$top_srcdir/tests/plain/compare.py" "$descriptions" . "$seed" || fail "$name differs"
done
