#!/bin/sh
# on_an_array.sh [OPS.lua ARRAY.npy...], with absolute paths
# Builds a module with cc and -lm alone, and runs it. By default the array is the README's bytes.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"

if [ $# -eq 0 ]; then
  printf '\223NUMPY\001\000\166\000%-117s\n' \
    "{'descr': '|u1', 'fortran_order': False, 'shape': (16, 131), }" >text.npy
  head -c $((16 * 131)) "$top_srcdir/README.md" >>text.npy
  set -- "$top_srcdir/tests/standalone/fused.lua" text.npy
fi

succeeds "${top_builddir:?}/bin/viewfold" generate "$1" --name fused --target standalone -o .
shift
cp "$top_srcdir/tests/standalone/on_an_array.c" .
succeeds cc on_an_array.c fused.c -o on_an_array -lm
for array; do ./on_an_array "$array"; done
