#!/bin/sh
# Takes the README's formula to a C program, a NumPy call and a PyTorch training step, as it says.
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without pkg-config
install_into prefix

# block LANGUAGE N: the README's N-th block in that language.
block() {
  awk -v opening="\`\`\`$1" -v wanted="$2" '
    inside && /^```/ { found = 1; exit }
    inside { print }
    $0 == opening && ++count == wanted { inside = 1 }
    END { exit !found }
  ' "$top_srcdir/README.md" || fail "the README has no $1 block $2"
}

# shellcheck disable=SC2086 # These variables hold several words.
cc() { command ${CC:?} "$@" $CFLAGS ${LDFLAGS-}; }

block lua 1 >nn.lua
block sh 1 >build.sh
# shellcheck source=/dev/null
. ./build.sh

# Each paragraph of the C beside the formula is in the generated code, apart from its line breaks.
tr -s ' \n' ' ' <nn_kernels.h >output
block c 1 >shown.c
awk -v RS= '{ $1 = $1; print }' shown.c >paragraphs
while read -r paragraph; do said "$paragraph"; done <paragraphs

block c 2 >main.c
# shellcheck disable=SC2086 # The flags are meant to be split.
succeeds cc main.c ./libnn.so ${flags:?}
succeeds ./a.out
said '[[ 1.0, 14.0],'

succeeds viewfold generate nn.lua --target standalone -o alone
succeeds cc -c alone/nn.c

# run_python N LIBRARY
run_python() {
  block python "$1" >example.py
  if [ -d "${top_builddir:?}/python" ] && "${PYTHON:?}" -c "import $2" 2>/dev/null; then
    succeeds env PYTHONPATH="$top_builddir/python" "$PYTHON" -B example.py
  else
    echo "left out: there is no Python with viewfold and $2"
  fi
}

run_python 1 numpy
run_python 2 torch
