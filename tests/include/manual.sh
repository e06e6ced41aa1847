#!/bin/sh
# Runs the manual's examples: each C program, and the Python blocks from one import to the next.
# The README and the pages that build modules of their own are tested in tests/downstream.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Writes PAGE.LINE.c and PAGE.LINE.py, whose lines are numbered as the page's are.
extract() {
  awk -v page="$(basename "$1" .md)" '
    !fence && /^ *```/ { fence = $1; start = FNR; block = ""; next }
    fence && /^ *```/ {
      if (fence == "```c" && block ~ /int main\(/)
        printf "#line %d \"%s.md\"\n%s", start + 1, page, block >(page "." start ".c")
      if (fence == "```python") {
        if (block ~ /^import /) { script = page "." start ".py"; written = 0 }
        for (; written < start; written++) print "" >script
        printf "%s", block >script
        written = FNR - 1
      }
      fence = ""
    }
    fence { block = block $0 "\n" }
  ' "$1"
}

# shellcheck disable=SC2086 # These variables hold several words.
run_c() {
  ${CC:?} -std=c11 -Wall -Wextra -Werror ${CFLAGS-} -o example "$1" \
    -I"$top_srcdir/src/include" -I"$top_srcdir/generated" \
    ${LDFLAGS-} -L"$top_builddir/.libs" -Wl,-rpath,"$top_builddir/.libs" -lviewfold -lm &&
    ./example
}

run_python() {
  if [ ! -d "$top_builddir/python" ]; then
    echo 'left out: the Python package is not built'
  elif ! grep -E '^import (numpy|torch)\b' "$1" | "${PYTHON:?}" - 2>/dev/null; then
    echo "left out: $PYTHON lacks a library that the example is about"
  else
    PYTHONPATH=$top_builddir/python "$PYTHON" -B - <"$1"
  fi
}

for page in "$top_srcdir"/docs/*.md; do
  case ${page##*/} in
  tutorial.md | cookbook.md | targets.md) ;;
  *) extract "$page" ;;
  esac
done

set -- *
failed=
for example; do
  echo "== $example"
  case $example in
  *.c) run_c "$example" ;;
  *.py) run_python "$example" ;;
  *) false ;; # The manual has no examples at all.
  esac || failed="$failed $example"
done
[ -z "$failed" ] || { echo "failed:$failed"; exit 1; }
