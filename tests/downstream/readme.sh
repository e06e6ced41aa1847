#!/bin/sh
# Follows the README to a C program, a NumPy call and a model that PyTorch trains.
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

# Each paragraph of the C beside the description is in the generated code, apart from line breaks.
cat nn.h nn_kernels.h nn.c | tr -s ' \n' ' ' >output
for shown in 1 2 3; do block c $shown && echo; done >shown.c
awk -v RS= '{ $1 = $1; print }' shown.c >paragraphs
while read -r paragraph; do said "$paragraph"; done <paragraphs

block c 4 >main.c
# shellcheck disable=SC2086 # The flags are meant to be split.
succeeds cc main.c ./libnn.so ${flags:?}
succeeds ./a.out
said '[[ 1.0, 14.0],'

succeeds viewfold generate nn.lua --target standalone -o alone
succeeds cc -c alone/nn.c

# run_python N LIBRARY: in a new virtual environment that sees the installed package and that
# library, and with no variable that could help it.
run_python() {
  block python "$1" >example.py
  package=$(find "$root" -name _native.abi3.so)
  if [ -z "$package" ] || ! "${PYTHON:?}" -c "import $2" 2>/dev/null; then
    echo "left out: there is no Python with viewfold and $2"
    return 1
  fi
  succeeds "$PYTHON" -m venv --without-pip "venv$1"
  {
    echo "${package%/viewfold/*}"
    "$PYTHON" -c "import os, $2; print(os.path.dirname($2.__path__[0]))"
  } >"$(echo "venv$1"/lib/*/site-packages)/packages.pth"
  succeeds env -i HOME="$work" PATH="${PATH#"$bindir":}" "venv$1/bin/python" -B example.py
}

if run_python 1 torch; then said 'tensor([ 2., -3.])'; fi
run_python 2 numpy || true
