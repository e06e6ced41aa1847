#!/bin/sh
# Formulas on a device against the host, on seeded random calls: in the back end opencl, and as the
# files of that target. Arguments name other descriptions. With VIEWFOLD_CUDA it also runs the files
# of the target cuda.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"
export PATH="${top_builddir:?}/bin:$PATH" PYTHONPATH="$top_builddir/python"
export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$work/cache}" POCL_WORK_GROUP_SPECIALIZATION=0
"${PYTHON:?}" -B -c 'import numpy, viewfold; viewfold.zeros([1]).to("opencl")' || exit 77
seed=${VIEWFOLD_TEST_SEED:-1}

if [ $# = 0 ]; then
  "$PYTHON" -B "$top_srcdir/tests/formulas/axes/draw.py" "$seed" 100 "${VIEWFOLD_FORMULAS:-2}" >drawn.lua
  set -- "$top_srcdir/tests/devices/ops.lua" drawn.lua
fi

# Oclgrind prints what it finds, and leaves the status alone. So only the tally may be printed.
agrees() {
  succeeds "$PYTHON" -B "$top_srcdir/tests/devices/agree.py" "$1" ops.json . "$seed" "${VIEWFOLD_CALLS:-6}"
  test "$(grep -c -v "^{'" "$work/output")" = 0 || fail "$(head -n 40 "$work/output")"
}

for descriptions; do
  name=$(basename "$descriptions" .lua)
  succeeds viewfold generate "$descriptions" --target c,opencl,cuda -o .
  viewfold describe --json "$descriptions" >ops.json
  # shellcheck disable=SC2086 # These variables hold several words.
  {
    succeeds ${CC:?} ${CFLAGS-} -O0 -g0 -DVF_BASELINE_ONLY -I"$top_srcdir/src/include" \
      -I"$top_srcdir/generated" -fPIC -shared "$name.c" -o library.so \
      ${LDFLAGS-} -L"$top_builddir/.libs" -lviewfold -lm
    succeeds $CC -std=c99 -Wall -Wextra -Wpedantic -Wshadow -Werror -fPIC -shared "${name}_opencl.c" -o opencl.so
  }
  agrees library
  agrees opencl
  if [ -n "${VIEWFOLD_CUDA-}" ]; then
    succeeds nvcc -arch=native -cudart shared -Xcompiler -fPIC -shared "$name.cu" -o cuda.so
    agrees cuda
  fi
done
