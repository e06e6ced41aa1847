#!/bin/sh
# A module that stands alone runs as WebAssembly, where no flag tells of an overflow.
# shellcheck source=tests/downstream/common.sh
. "${top_srcdir:?}/tests/downstream/common.sh"
skip_without clang node

compile() {
  clang --target=wasm32-wasi -std=c11 -O1 -Wall -Wextra -Werror -I. "$@" -lm \
    -Wl,-z,stack-size=262144,--stack-first
}

echo 'int main(void) { return 0; }' >empty.c
if ! { compile empty.c -o empty.wasm && run_wasi empty.wasm; }; then
  echo 'SKIP: clang cannot link for wasm32-wasi, or node cannot run that'
  exit 77
fi

succeeds "${top_builddir:?}/bin/viewfold" generate "$top_srcdir/tests/standalone/scales.lua" \
  --target standalone -o .
succeeds compile "$top_srcdir/tests/standalone/scales_main.c" scales.c -o ops.wasm
succeeds run_wasi ops.wasm
said 'all agree'
