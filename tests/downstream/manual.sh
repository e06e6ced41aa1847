#!/bin/sh
# Follows the tutorial in an empty folder, and builds the modules of the pages on formulas and kernels.
# shellcheck source=tests/downstream/installed.sh
. "${top_srcdir:?}/tests/downstream/installed.sh"
skip_without cmake pkg-config
install_into prefix

# Turns a page into a script. A block goes to the end of the file that the line before it names
# last, if that line ends in a colon. Otherwise a shell block is run, a text or C block holds lines
# that the one before it must have printed, and a Python block prints what its last comment says.
script_of() {
  # shellcheck disable=SC2016 # The dollars are awk's, and the backquotes Markdown's.
  awk '
    !fence && /^```/ {
      fence = $1
      if (match(before, /`[A-Za-z_]+\.[a-z]+`:$/)) print "cat >>" substr(before, RSTART + 1, RLENGTH - 3) " <<\\END"
      else if (fence == "```sh") print "{"
      else if (fence == "```text" || fence == "```c") print "expect <<\\END"
      else if (fence == "```python") print "run_python <<\\END"
      next
    }
    fence && /^```/ { print (fence == "```sh" ? "} >\"$work/output\"" : "END"); fence = ""; next }
    fence { print; next }
    NF { before = $0 }
  ' "$top_srcdir/docs/$1"
}

expect() {
  while read -r line; do said "$line"; done
}

run_python() {
  cat >example.py
  if [ -d "${top_builddir:?}/python" ] && "${PYTHON:?}" -c 'import numpy' 2>/dev/null; then
    succeeds env PYTHONPATH="$top_builddir/python" "$PYTHON" -B example.py
    test "$(cat "$work/output")" = "$(sed -n '$s/.*# //p' example.py)" || fail "$(cat "$work/output")"
  fi
}

mkdir tutorial formulas kernels
(cd tutorial && eval "$(script_of tutorial.md)")
test -x tutorial/audio/build/main || fail "the tutorial built nothing"

(cd formulas && eval "$(script_of formulas.md)" && succeeds compile -fsyntax-only -DVF_BASELINE_ONLY ops.c)

cd kernels
eval "$(script_of kernels.md)"
succeeds viewfold generate ops.lua -o .
succeeds compile -I. "$top_srcdir/tests/downstream/manual_kernels.c" ops.c kernels.c -lm
succeeds ./a.out
